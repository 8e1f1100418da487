"""Reads the change feed as an app would."""


class FeedReader:
    def __init__(self, caller, query="limit=100"):
        self.caller, self.query, self.cursor = caller, query, ""

    def items(self):
        """What is new since the last call."""
        found = []
        while True:
            page = self.caller.ok("GET", f"/changes?{self.query}&cursor={self.cursor}")
            self.cursor = page["next"]
            if not page["items"]:
                return found
            found += page["items"]

    def news(self, *fields):
        """The type of each new change, with these fields of its data."""
        return [(each["type"], *(each["data"].get(name) for name in fields)) for each in self.items()]
