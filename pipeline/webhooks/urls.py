"""Which URLs and addresses a webhook may reach."""

import re
import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

from pipeline.providers.http import cause

LONGEST_URL = 2000

Address = IPv4Address | IPv6Address
# Stricter than a URL parser, so that no two parsers can disagree about the host.
_URL = re.compile(
    r"(https?)://((?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?([/?][!-\"$-\[\]-~]*)?",
    re.ASCII | re.IGNORECASE,
)
_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
# Cloud metadata services that are outside the link-local ranges: those of AWS, Google, Alibaba, Azure and Oracle.
_METADATA = set(map(ip_address, ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "192.0.0.192")))


class RefusedUrl(Exception):
    """The message leaves out the path and the query, which may hold a token."""


class UnknownHost(RefusedUrl):
    pass


class Target(NamedTuple):
    scheme: str
    host: str
    """In lower case. An IPv6 address has its brackets."""
    port: int
    path: str
    is_listed: bool
    """Whether `WEBHOOK_HOSTS` names it."""

    @property
    def authority(self) -> str:
        return self.host if self.port == _PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def name(self) -> str:
        return self.host.strip("[]")


def parse_url(url: str, listed_hosts: Collection[str]) -> Target:
    if len(url) > LONGEST_URL:
        raise RefusedUrl(f"is over the limit of {LONGEST_URL:,} characters")
    if not (parts := _URL.fullmatch(url)) or not 0 < int(parts[3] or 1) < 2**16:
        raise RefusedUrl("write a URL like https://example.com/zvonek, in ASCII, with no space, user name or #")
    scheme, host, path = parts[1].lower(), parts[2].lower(), parts[4] or ""
    port = int(parts[3] or _PORTS[scheme])
    is_listed = host in listed_hosts or f"{host}:{port}" in listed_hosts
    target = Target(scheme, host, port, path if path.startswith("/") else f"/{path}", is_listed)
    if scheme == "http" and not is_listed:
        raise RefusedUrl(f"use https, or list {target.authority} in ZVONEK_WEBHOOK_HOSTS")
    return target


def checked_addresses(target: Target) -> list[Address]:
    """Resolves the host. Connect only to what this returns, since a second look-up may answer otherwise."""
    try:
        addresses = look_up(target.name)
    except (OSError, UnicodeError) as error:
        raise UnknownHost(f"could not look up {target.host}: {cause(error)}") from None
    for address in addresses:
        check_address(target, address)
    return addresses


def look_up(name: str) -> list[Address]:
    found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(each[4][0]) for each in found))


def check_address(target: Target, address: Address) -> None:
    meant = _unwrapped(address)
    where = f"{address} is" if target.name == str(address) else f"{target.host} is at {address},"
    is_special = meant.is_multicast or meant.is_unspecified or (meant.is_reserved and not meant.is_loopback)
    if meant.is_link_local or meant in _METADATA or is_special:
        raise RefusedUrl(f"{where} a link-local or reserved address, which is never allowed")
    if not is_public(address) and not target.is_listed:
        raise RefusedUrl(f"{where} a private address; list {target.authority} in ZVONEK_WEBHOOK_HOSTS to allow it")


def is_public(address: Address) -> bool:
    meant = _unwrapped(address)
    return meant.is_global and not (isinstance(meant, IPv6Address) and meant.is_site_local)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one leads to, if it carries one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
