from flask import Blueprint
from sqlalchemy import select

from dashboard import guards
from dashboard.context import service
from pipeline.models.operations import Lease

routes = Blueprint("health", __name__)


@routes.get("/healthz")
@guards.public("for load balancers; says nothing but yes or no")
def healthz() -> dict[str, str]:
    with service().db.read() as conn:
        conn.execute(select(Lease.name).limit(1))
    return {"status": "ok"}
