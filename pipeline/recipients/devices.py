"""Registers, lists and removes a person's devices."""

import hashlib
from collections.abc import Collection
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator
from sqlalchemy import ColumnElement, Connection, ScalarSelect, case, delete, func, select, update
from sqlalchemy.orm import InstrumentedAttribute

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.base.settings import Settings
from pipeline.feed.entries import DeviceReason, record_devices_removed
from pipeline.models.recipients import Device
from pipeline.providers.registry import DEVICE_KINDS, device_kinds_on
from pipeline.recipients.profiles import get_recipient
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import NotFound
from templates_store.base.orm import row, rows, upsert

# Each gets a message of every push, and browsers drop subscriptions without telling anybody.
DEVICES_IN_USE = 25
LISTED = 100


class BaseRegistration(BaseModel):
    """`Registration` adds a field for each kind of target that the providers take."""

    model_config = ConfigDict(extra="forbid")

    provider: str
    label: str | None = Field(None, min_length=1, max_length=100, description="What staff see, such as `Eva's phone`.")

    @model_validator(mode="after")
    def _has_its_target(self) -> Self:
        needed = DEVICE_KINDS[self.provider].field
        if {field for field in _TARGET_FIELDS if getattr(self, field) is not None} != {needed}:
            others = " or ".join(f"`{field}`" for field in _TARGET_FIELDS if field != needed)
            raise ValueError(f"the provider {self.provider} takes `{needed}`, and no {others}")
        return self


def _target_field(field: str, annotation: Any) -> Any:
    users = ", ".join(f"`{kind.name}`" for kind in DEVICE_KINDS.values() if kind.field == field)
    return annotation | None, Field(None, description=f"For {users}.")


_TARGET_FIELDS = {kind.field: _target_field(kind.field, kind.annotation) for kind in DEVICE_KINDS.values()}
_KIND_NAMES: Any = Literal[tuple(sorted(DEVICE_KINDS))]
Registration = create_model("Registration", __base__=BaseRegistration, provider=(_KIND_NAMES, ...), **_TARGET_FIELDS)


def register_device(conn: Connection, recipient_id: str, registration: BaseRegistration, settings: Settings) -> Device:
    """Registers a device; safe to repeat.

    One that was another person's gets a new id, so their mail cannot reach it. A shared kind stays theirs too.
    """
    kind = DEVICE_KINDS[registration.provider]
    identity, target, label = kind.describe(settings, getattr(registration, kind.field))
    key = hashlib.sha256(f"{registration.provider} {identity}".encode()).hexdigest()
    values = {"recipient_id": recipient_id, "target": target, "created_at": clock.now(), "retired_at": None}
    anothers = select(Device).where(Device.target_hash == key, Device.recipient_id != recipient_id)
    if (taken := row(conn, anothers.with_for_update())) and not taken.retired_at:
        record_devices_removed(conn, [(taken.recipient_id, taken.id)], "other_recipient")
    new = upsert(conn, Device).values(
        id=new_id("dev"),
        provider=registration.provider,
        target_hash=_share_of(key, recipient_id) if kind.is_shared else key,
        label=registration.label or label,
        **values,
    )
    is_theirs = Device.recipient_id == recipient_id
    again = {
        "id": case((is_theirs, Device.id), else_=new.excluded.id),
        "label": registration.label or case((is_theirs, Device.label), else_=label),
        **values,
    }
    device_id = conn.scalar(new.on_conflict_do_update(index_elements=["target_hash"], set_=again).returning(Device.id))
    retire_surplus(conn, recipient_id)
    device = row(conn, select(Device).where(Device.id == device_id))
    assert device
    return device


def _share_of(key: str, recipient_id: str) -> str:
    return f"{key} {hashlib.sha256(recipient_id.encode()).hexdigest()[:32]}"


def shared_key(device: Device) -> str:
    """The same for every recipient's registration of one device."""
    return device.target_hash.partition(" ")[0]


def shared_key_of(device_id: InstrumentedAttribute[str]) -> ScalarSelect[str]:
    """`shared_key` in SQL. It is null unless the device is of a shared kind."""
    kinds = [kind.name for kind in DEVICE_KINDS.values() if kind.is_shared]
    key = func.substr(Device.target_hash, 1, hashlib.sha256().digest_size * 2)
    return select(key).where(Device.id == device_id, Device.provider.in_(kinds)).scalar_subquery()


def twin_devices(conn: Connection, from_id: str, recipient_id: str) -> dict[str, str]:
    """For each shared device that both have registered: the first one's id for it, and the other's."""
    both = rows(conn, select(Device).where(Device.recipient_id.in_((from_id, recipient_id))))
    kept = {shared_key(each): each.id for each in both if each.recipient_id == recipient_id}
    return {
        each.id: kept[shared_key(each)] for each in both if each.recipient_id == from_id and shared_key(each) in kept
    }


def move_devices(conn: Connection, from_id: str, recipient_id: str) -> None:
    """A shared device that both had is kept once, and is in use if it was for either."""
    twins = twin_devices(conn, from_id, recipient_id)
    for device in rows(conn, select(Device).where(Device.recipient_id == from_id)):
        this, is_shared = Device.id == device.id, DEVICE_KINDS[device.provider].is_shared
        if device.id not in twins:
            target_hash = _share_of(shared_key(device), recipient_id) if is_shared else device.target_hash
            conn.execute(update(Device).where(this).values(recipient_id=recipient_id, target_hash=target_hash))
            continue
        conn.execute(delete(Device).where(this))
        if not device.retired_at:
            record_devices_removed(conn, [(recipient_id, device.id)], "merged")
            conn.execute(update(Device).where(Device.id == twins[device.id]).values(retired_at=None))
    retire_surplus(conn, recipient_id)


def retire_surplus(conn: Connection, recipient_id: str) -> None:
    """Retires the oldest devices of a person who has more than the limit."""
    in_use = select(Device.id).where(Device.recipient_id == recipient_id, Device.retired_at.is_(None))
    if stale := conn.scalars(in_use.order_by(Device.created_at.desc()).offset(DEVICES_IN_USE)).all():
        retire_devices(conn, stale, "too_many")


def retire_devices(conn: Connection, ids: Collection[str], reason: DeviceReason) -> None:
    retiring = update(Device).where(Device.id.in_(ids), Device.retired_at.is_(None)).values(retired_at=clock.now())
    retired = conn.execute(retiring.returning(Device.recipient_id, Device.id))
    record_devices_removed(conn, [(owner, device_id) for owner, device_id in retired], reason)


def reachable_on(channel: str) -> tuple[ColumnElement[bool], ...]:
    """Matches the devices in use that take this channel's messages."""
    return Device.retired_at.is_(None), Device.provider.in_(device_kinds_on(channel))


def list_devices(conn: Connection, recipient_id: str) -> list[Device]:
    """Lists the devices in use, then the most recently retired ones."""
    get_recipient(conn, recipient_id)
    theirs = select(Device).where(Device.recipient_id == recipient_id)
    return rows(conn, theirs.order_by(Device.retired_at.is_not(None), Device.created_at.desc()).limit(LISTED))


def remove_device(conn: Connection, recipient_id: str, device_id: str, actor: str) -> None:
    removing = delete(Device).where(Device.id == device_id, Device.recipient_id == recipient_id)
    if not (removed := conn.execute(removing.returning(Device.retired_at)).first()):
        raise NotFound("This recipient has no such device.")
    # The feed has told of a retired one already.
    if not removed.retired_at:
        record_devices_removed(conn, [(recipient_id, device_id)], "removed")
    audit.record(conn, actor, Action.DEVICE_REMOVED, recipient_id)
