import { render } from "preact";
import { boot } from "./boot.js";
import { Draft } from "./draft/draft.js";
import { EditPage } from "./page/EditPage.jsx";
import { TranslatePage } from "./page/TranslatePage.jsx";

const Page = boot.translating ? TranslatePage : EditPage;
const root = document.getElementById("editor");
root.replaceChildren();
render(<Page draft={new Draft()} />, root);
