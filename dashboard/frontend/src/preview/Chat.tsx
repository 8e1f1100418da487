import { Icon } from "../ui.jsx";

type Props = { fields: { title: string; body: string; url: string } };

export const Chat = ({ fields }: Props) => (
  <>
    <div class="bell-panel chat-panel">
      <p>
        <strong># a-channel</strong>
      </p>
      <div class="notification">
        <span class="avatar">
          <Icon name="bell" />
        </span>
        <div dir="auto">
          <p class="muted small">The hook's name · 9:41</p>
          {fields.title && <strong>{fields.title}</strong>}
          <p>{fields.body}</p>
          {fields.url && <p class="link">{fields.url}</p>}
        </div>
      </div>
    </div>
    <p class="cost">Sent as plain text: formatting marks and @-mentions show as they are typed, and ping nobody.</p>
  </>
);
