/* Shows Zvonek's Web Push messages. The app's own service worker loads it with `importScripts`. */
"use strict";

self.addEventListener("push", (event) => {
  const { id, title, body, url, data, badge } = event.data.json();
  // With the id as its tag, a repeat replaces the notification instead of adding one.
  event.waitUntil(self.registration.showNotification(title, { ...self.zvonekOptions, body, tag: id, data: { ...data, zvonek: url ?? "/" } }));
  if (badge !== undefined) event.waitUntil(self.navigator.setAppBadge?.(badge).catch(() => {}));
});

self.addEventListener("notificationclick", (event) => {
  if (!event.notification.data?.zvonek) return;
  event.notification.close();
  const url = new URL(event.notification.data.zvonek, self.location.origin);
  // Zvonek sends another scheme only if it is the app's own. Not every browser will open one.
  if (!["http:", "https:"].includes(url.protocol)) {
    return event.waitUntil(self.clients.openWindow(url.href).catch(() => self.clients.openWindow("/")));
  }
  event.waitUntil(
    self.clients.matchAll({ type: "window", includeUncontrolled: true }).then((tabs) => {
      const open = tabs.find((tab) => tab.url === url.href);
      return open ? open.focus() : self.clients.openWindow(url.href);
    }),
  );
});
