/* Shows Zvonek's Web Push messages. The app's own service worker loads it with `importScripts`. */
"use strict";

self.addEventListener("push", (event) => {
  const { id, title, body, url } = event.data.json();
  // With the id as its tag, a repeat replaces the notification instead of adding one.
  event.waitUntil(self.registration.showNotification(title, { ...self.zvonekOptions, body, tag: id, data: { zvonek: url ?? "/" } }));
});

self.addEventListener("notificationclick", (event) => {
  if (!event.notification.data?.zvonek) return;
  event.notification.close();
  const url = new URL(event.notification.data.zvonek, self.location.origin);
  if (!["http:", "https:"].includes(url.protocol)) return;
  event.waitUntil(
    self.clients.matchAll({ type: "window", includeUncontrolled: true }).then((tabs) => {
      const open = tabs.find((tab) => tab.url === url.href);
      return open ? open.focus() : self.clients.openWindow(url.href);
    }),
  );
});
