from sqlalchemy import Index, text


def partial_index(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    """A query uses such an index only if it spells the condition out, without parameters."""
    return Index(name, *columns, unique=unique, sqlite_where=text(condition), postgresql_where=text(condition))
