"""What an import is asked to do, and what it did or would do. The API and the command both use these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Outcome = Literal["added", "changed", "kept", "conflict", "needs_publish"]


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    publish: bool = Field(False, description="Also check the templates and make them live.")
    force: bool = Field(False, description="With `publish`: even if real events would fail.")
    dry_run: bool = Field(False, description="Run every check and say what would change, but change nothing.")
    keep_edits: bool = Field(False, description="Leave alone what was edited here, and stop if its file changed too.")
    replace: list[str] = Field(
        [], max_length=1000, description="With `keep_edits`: take these from the files all the same, as `template/KEY`."
    )


class ImportedItem(BaseModel):
    name: str = Field(description="`template/KEY`, or likewise a layout, block, phrase, brand or category.")
    outcome: Outcome
    edits: list[str] = Field(description="What was edited here. If the outcome is `changed`, the import replaces it.")
    difference: list[str] = Field(description="In a dry run: lines that lead from what is here to the file.")


class ImportReport(BaseModel):
    items: list[ImportedItem] = Field(description="Everything in the files that differs from what is here.")
    saved: list[str] = Field([], description="The shared parts, brands, categories and images, in words.")
    drafts: list[str] = []
    published: list[str] = Field([], description="Also templates that use a changed layout, block or phrase.")
    ended_experiments: list[str] = []
    archived: list[str] = Field([], description="Templates that it changed and that stay archived, unlike their files.")

    @property
    def conflicts(self) -> list[ImportedItem]:
        return [item for item in self.items if item.outcome == "conflict"]
