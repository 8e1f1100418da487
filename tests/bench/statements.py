"""Counts the statements that PostgreSQL runs in one database, `BEGIN` and `COMMIT` included."""

import psycopg

_CALLS = """SELECT query, sum(calls), sum(total_exec_time + total_plan_time) FROM pg_stat_statements
    WHERE dbid = (SELECT oid FROM pg_database WHERE datname = %s) GROUP BY query"""


class Statements:
    def __init__(self, database_url):
        server, _, self._name = database_url.rpartition("/")
        # From another database, so that counting is not counted.
        self._connection = psycopg.connect(f"{server}/postgres", autocommit=True)
        self._connection.execute("CREATE EXTENSION IF NOT EXISTS pg_stat_statements")

    def by_query(self):
        return self._connection.execute(_CALLS, [self._name]).fetchall()

    def total(self):
        return int(sum(calls for _, calls, _ in self.by_query()))

    def close(self):
        self._connection.close()
