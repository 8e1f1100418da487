/* `zvonekPush.subscribe()` and `.unsubscribe()`: a browser's Web Push subscription, for the app to register. */
(() => {
  "use strict";
  const KEY_URL = new URL("push-key", document.currentScript.src);
  const WORKER = "/zvonek-worker.js";

  async function publicKey() {
    const reply = await fetch(KEY_URL, { signal: AbortSignal.timeout(15000) });
    const answer = await reply.json();
    if (!reply.ok) throw new Error(answer.message);
    return Uint8Array.from(atob(answer.public_key.replace(/-/g, "+").replace(/_/g, "/")), (byte) => byte.charCodeAt(0));
  }

  // A scope of its own, so that it does not replace a service worker that the app already has.
  const scopeOf = (worker) => new URL("zvonek-push/", new URL(worker, location.href)).href;

  async function activated(worker) {
    const registration = await navigator.serviceWorker.register(worker, { scope: scopeOf(worker) });
    const coming = registration.installing ?? registration.waiting;
    if (!registration.active) {
      await new Promise((resolve, reject) => coming.addEventListener("statechange", () => {
        if (coming.state === "activated") resolve();
        if (coming.state === "redundant") reject(new Error(`The service worker ${worker} did not install.`));
      }));
    }
    return registration;
  }

  window.zvonekPush = {
    isSupported: "serviceWorker" in navigator && "PushManager" in window,

    /** Call it from a click. Resolves to the body for `POST /recipients/{id}/devices`, or null if the person says no. */
    async subscribe({ worker = WORKER, registration } = {}) {
      if (!window.zvonekPush.isSupported || (await Notification.requestPermission()) !== "granted") return null;
      const key = await publicKey();
      const { pushManager } = registration ?? (await activated(worker));
      const present = await pushManager.getSubscription();
      // One made with an earlier VAPID key gets nothing, and stands in the way of a new one.
      if (present && String(new Uint8Array(present.options.applicationServerKey)) !== String(key)) await present.unsubscribe();
      const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
      return { provider: "webpush", subscription: subscription.toJSON() };
    },

    /** For logging out. Zvonek retires the device when the push service next refuses it. */
    async unsubscribe({ worker = WORKER, registration } = {}) {
      if (!window.zvonekPush.isSupported) return;
      const found = registration ?? (await navigator.serviceWorker.getRegistration(scopeOf(worker)));
      if (registration || found?.scope === scopeOf(worker)) await (await found.pushManager.getSubscription())?.unsubscribe();
    },
  };
})();
