BEGIN TRANSACTION;
CREATE TABLE address_opt_outs (
	address_hash VARCHAR(320) NOT NULL, 
	category VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	at DATETIME NOT NULL, 
	way TEXT NOT NULL, 
	CONSTRAINT pk_address_opt_outs PRIMARY KEY (address_hash, category, channel)
);
INSERT INTO "address_opt_outs" VALUES('c36b28b45168b6b2571246d7e9ef85129215c45cda96647820b5fe11a24d3b1d','news','email','2026-12-31 13:03:10.361146','erasure');
CREATE TABLE addressees (
	event_id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	excluded BOOLEAN NOT NULL, 
	pinned JSON NOT NULL, 
	CONSTRAINT pk_addressees PRIMARY KEY (event_id, recipient_id), 
	CONSTRAINT fk_addressees_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
INSERT INTO "addressees" VALUES('evt_0phur8nvsupk3g31d1qkfm4sin2t4nnp','jan',0,'{"email":["jan@example.com","jan@example.com"]}');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0027');
CREATE TABLE alert_notices (
	id INTEGER NOT NULL, 
	alert_id VARCHAR(320) NOT NULL, 
	route VARCHAR(320) NOT NULL, 
	state TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DATETIME, 
	sent_at DATETIME, 
	error TEXT, 
	CONSTRAINT pk_alert_notices PRIMARY KEY (id), 
	CONSTRAINT fk_alert_notices_alert_id FOREIGN KEY(alert_id) REFERENCES alerts (id) ON DELETE CASCADE
);
CREATE TABLE alerts (
	id VARCHAR(320) NOT NULL, 
	kind VARCHAR(320) NOT NULL, 
	subject VARCHAR(320) NOT NULL, 
	summary TEXT NOT NULL, 
	people BIGINT, 
	evidence TEXT NOT NULL, 
	since DATETIME, 
	fired_at DATETIME NOT NULL, 
	well_since DATETIME, 
	resolved_at DATETIME, 
	acknowledged_at DATETIME, 
	acknowledged_by TEXT, 
	snoozed_until DATETIME, 
	announced BOOLEAN NOT NULL, last_bad_at DATETIME, awaits_evidence BOOLEAN DEFAULT 0 NOT NULL, resolution TEXT, resolution_note TEXT, 
	CONSTRAINT pk_alerts PRIMARY KEY (id)
);
CREATE TABLE allowances (
	provider VARCHAR(320) NOT NULL, 
	spent_until DATETIME NOT NULL, 
	CONSTRAINT pk_allowances PRIMARY KEY (provider)
);
CREATE TABLE api_keys (
	id VARCHAR(320) NOT NULL, 
	name TEXT NOT NULL, 
	secret_hash VARCHAR(320) NOT NULL, 
	hint TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT pk_api_keys PRIMARY KEY (id), 
	CONSTRAINT uq_api_keys_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "api_keys" VALUES('key_0phur82ckhs46fdlnue8srtaokn9clnd','tests','9919c257d7e17d76f0c35211eac73dea07bafc1f828fe479541b0b2bca6a64d0','zv_DolKX','["send","read","manage","metrics"]','2026-12-31 13:01:48.040462',NULL);
CREATE TABLE attachment_contents (
	sha256 VARCHAR(320) NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_attachment_contents PRIMARY KEY (sha256)
);
INSERT INTO "attachment_contents" VALUES('6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7',X'255044462D312E3420FF0020616E20696E766F696365');
CREATE TABLE attachment_uses (
	event_id VARCHAR(320) NOT NULL, 
	sha256 VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_attachment_uses PRIMARY KEY (event_id, sha256), 
	CONSTRAINT fk_attachment_uses_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE, 
	CONSTRAINT fk_attachment_uses_sha256 FOREIGN KEY(sha256) REFERENCES attachment_contents (sha256)
);
INSERT INTO "attachment_uses" VALUES('evt_0phur8lenr5gog6901dt5n7tvl0gvsu8','6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7');
INSERT INTO "attachment_uses" VALUES('evt_0phur8nvsupk3g31d1qkfm4sin2t4nnp','6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7');
CREATE TABLE audit_entries (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor VARCHAR(320) NOT NULL, 
	action VARCHAR(320) NOT NULL, 
	subject VARCHAR(320) NOT NULL, 
	note TEXT NOT NULL, details JSON, 
	CONSTRAINT pk_audit_entries PRIMARY KEY (id)
);
INSERT INTO "audit_entries" VALUES(1,'2026-12-31 13:01:48.042143','tests','key_created','tests','','{"scopes":["send","read","manage","metrics"]}');
INSERT INTO "audit_entries" VALUES(2,'2026-12-31 13:01:50.417574','key tests','webhook_added','app','','{"host":"127.0.0.1:35591"}');
INSERT INTO "audit_entries" VALUES(3,'2026-12-31 13:01:50.621290','key tests','draft_edited','order','',NULL);
INSERT INTO "audit_entries" VALUES(4,'2026-12-31 13:01:52.424657','key tests','template_published','order','','{"version":1}');
INSERT INTO "audit_entries" VALUES(5,'2026-12-31 13:01:52.498948','key tests','draft_edited','code','',NULL);
INSERT INTO "audit_entries" VALUES(6,'2026-12-31 13:01:52.866801','key tests','template_published','code','','{"version":1}');
INSERT INTO "audit_entries" VALUES(7,'2026-12-31 13:01:53.105024','key tests','draft_edited','comments','',NULL);
INSERT INTO "audit_entries" VALUES(8,'2026-12-31 13:01:53.641975','key tests','template_published','comments','','{"version":1}');
INSERT INTO "audit_entries" VALUES(9,'2026-12-31 13:01:54.348090','key tests','preferences_changed','eva','',NULL);
INSERT INTO "audit_entries" VALUES(10,'2026-12-31 13:01:54.589146','key tests','caps_changed','email','','{"caps":"10 per 1h"}');
INSERT INTO "audit_entries" VALUES(11,'2026-12-31 13:01:54.718022','key tests','paused','channel:sms','',NULL);
INSERT INTO "audit_entries" VALUES(12,'2026-12-31 13:02:22.275364','tests','staff_created','admin@example.com','','{"roles":["admin"]}');
INSERT INTO "audit_entries" VALUES(13,'2026-12-31 13:02:25.091680','key tests','image_uploaded','logo.png','',NULL);
INSERT INTO "audit_entries" VALUES(14,'2026-12-31 13:02:25.597756','tests','shared_changed','the block signature','',NULL);
INSERT INTO "audit_entries" VALUES(15,'2026-12-31 13:02:26.465318','key tests','brand_published','run','','{"revision":1}');
INSERT INTO "audit_entries" VALUES(16,'2026-12-31 13:02:26.821217','key tests','draft_edited','invoice','',NULL);
INSERT INTO "audit_entries" VALUES(17,'2026-12-31 13:02:27.750353','key tests','template_published','invoice','','{"version":1}');
INSERT INTO "audit_entries" VALUES(18,'2026-12-31 13:02:34.390046','key tests','draft_edited','tips','',NULL);
INSERT INTO "audit_entries" VALUES(19,'2026-12-31 13:02:34.895572','key tests','template_published','tips','','{"version":1}');
INSERT INTO "audit_entries" VALUES(20,'2026-12-31 13:02:35.146594','key tests','draft_edited','welcome','',NULL);
INSERT INTO "audit_entries" VALUES(21,'2026-12-31 13:02:36.402466','key tests','template_published','welcome','','{"version":1}');
INSERT INTO "audit_entries" VALUES(22,'2026-12-31 13:02:44.979587','key tests','draft_edited','offer','',NULL);
INSERT INTO "audit_entries" VALUES(23,'2026-12-31 13:02:45.597411','key tests','template_published','offer','','{"version":1}');
INSERT INTO "audit_entries" VALUES(24,'2026-12-31 13:02:46.037523','key tests','draft_edited','offer','',NULL);
INSERT INTO "audit_entries" VALUES(25,'2026-12-31 13:02:47.128314','key tests','experiment_started','offer','','{"version":2,"share":50}');
INSERT INTO "audit_entries" VALUES(26,'2026-12-31 13:02:47.369890','key tests','topic_created','teams','',NULL);
INSERT INTO "audit_entries" VALUES(27,'2026-12-31 13:02:47.549519','key tests','segment_defined','teams','','{"members":"everybody whose plan is “team”"}');
INSERT INTO "audit_entries" VALUES(28,'2026-12-31 13:02:53.236275','key tests','draft_edited','news','',NULL);
INSERT INTO "audit_entries" VALUES(29,'2026-12-31 13:02:53.568107','key tests','template_published','news','','{"version":1}');
INSERT INTO "audit_entries" VALUES(30,'2026-12-31 13:02:53.753341','key tests','category_set','beta','','{"category_kind":"opt-in"}');
INSERT INTO "audit_entries" VALUES(31,'2026-12-31 13:02:53.909309','key tests','preferences_changed','jan','',NULL);
INSERT INTO "audit_entries" VALUES(32,'2026-12-31 13:03:04.205996','key tests','recipient_merged','jan','','{"merged_id":"jan@example.org"}');
INSERT INTO "audit_entries" VALUES(33,'2026-12-31 13:03:09.043759','key tests','preferences_changed','','',NULL);
INSERT INTO "audit_entries" VALUES(34,'2026-12-31 13:03:11.996986','key tests','recipient_erased','','',NULL);
INSERT INTO "audit_entries" VALUES(35,'2026-12-31 13:03:15.078754','key tests','suppression_added','bounce@capture.test','Asked by phone','{"reason":"manual"}');
INSERT INTO "audit_entries" VALUES(36,'2026-12-31 13:03:15.687161','key tests','draft_edited','alert','',NULL);
INSERT INTO "audit_entries" VALUES(37,'2026-12-31 13:03:16.517352','key tests','template_published','alert','','{"version":1}');
CREATE TABLE backlog_samples (
	at DATETIME NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	due INTEGER NOT NULL, 
	held INTEGER NOT NULL, 
	oldest_seconds INTEGER NOT NULL, 
	CONSTRAINT pk_backlog_samples PRIMARY KEY (at, channel, template_key)
);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:01:00.000000','','',0,0,0);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:02:00.000000','','',0,0,0);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:02:00.000000','email','order',2,0,6);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:02:00.000000','inapp','order',2,0,6);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:02:00.000000','push','order',2,0,6);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:02:00.000000','sms','order',2,0,6);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:03:00.000000','','',0,0,0);
CREATE TABLE bookmarks (
	name VARCHAR(320) NOT NULL, 
	place JSON NOT NULL, 
	CONSTRAINT pk_bookmarks PRIMARY KEY (name)
);
INSERT INTO "bookmarks" VALUES('purge','{"ended_at":"2026-12-31T13:01:55.519001+00:00"}');
INSERT INTO "bookmarks" VALUES('secrets:code','{"fields":["code"]}');
CREATE TABLE brand_revisions (
	brand_key VARCHAR(320) NOT NULL, 
	number INTEGER NOT NULL, 
	value JSON NOT NULL, 
	published_at DATETIME NOT NULL, 
	published_by TEXT NOT NULL, 
	CONSTRAINT pk_brand_revisions PRIMARY KEY (brand_key, number), 
	CONSTRAINT fk_brand_revisions_brand_key FOREIGN KEY(brand_key) REFERENCES brands ("key")
);
INSERT INTO "brand_revisions" VALUES('default',1,'{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""}','2026-12-31 13:02:26.200598','Zvonek');
INSERT INTO "brand_revisions" VALUES('run',1,'{"name":"Run","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""}','2026-12-31 13:02:26.392565','key tests');
CREATE TABLE brands (
	"key" VARCHAR(320) NOT NULL, 
	name TEXT NOT NULL, 
	is_live BOOLEAN NOT NULL, 
	revision INTEGER NOT NULL, 
	approved_revision INTEGER NOT NULL, 
	draft JSON, 
	edited_at DATETIME NOT NULL, 
	edited_by TEXT NOT NULL, 
	CONSTRAINT pk_brands PRIMARY KEY ("key")
);
INSERT INTO "brands" VALUES('default','',1,1,1,NULL,'2026-12-31 13:02:26.200598','Zvonek');
INSERT INTO "brands" VALUES('run','Run',1,1,1,NULL,'2026-12-31 13:02:26.392565','key tests');
CREATE TABLE broadcasts (
	event_id VARCHAR(320) NOT NULL, 
	name TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	CONSTRAINT pk_broadcasts PRIMARY KEY (event_id), 
	CONSTRAINT fk_broadcasts_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
CREATE TABLE callback_tallies (
	provider VARCHAR(320) NOT NULL, 
	minute DATETIME NOT NULL, 
	passed BOOLEAN NOT NULL, 
	count INTEGER NOT NULL, in_a_row INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_callback_tallies PRIMARY KEY (provider, minute, passed)
);
CREATE TABLE callback_tokens (
	token_hash VARCHAR(320) NOT NULL, 
	body_hash VARCHAR(320) NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_callback_tokens PRIMARY KEY (token_hash)
);
CREATE TABLE category_texts (
	category VARCHAR(320) NOT NULL, 
	locale VARCHAR(320) NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	CONSTRAINT pk_category_texts PRIMARY KEY (category, locale)
);
CREATE TABLE circuits (
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	state TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	detail TEXT NOT NULL, 
	opened_at DATETIME, 
	probe_at DATETIME, suspects JSON, doubted_at DATETIME, worked_at DATETIME, 
	CONSTRAINT pk_circuits PRIMARY KEY (channel, provider)
);
CREATE TABLE daily_domain_rollups (
	bucket DATETIME NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	CONSTRAINT pk_daily_domain_rollups PRIMARY KEY (bucket, domain, channel, provider, measure)
);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','capture.test','email','capture','bounced:hard_bounce',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','capture.test','email','capture','tracks_opens',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.com','email','capture','sent',8);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.com','email','capture','tracks_opens',8);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.com','email','capture','tracks_clicks',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.com','email','capture','converted',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.org','email','capture','sent',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-31 00:00:00.000000','example.org','email','capture','tracks_opens',1);
CREATE TABLE devices (
	id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	provider TEXT NOT NULL, 
	target JSON NOT NULL, 
	target_hash VARCHAR(320) NOT NULL, 
	label TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	retired_at DATETIME, 
	CONSTRAINT pk_devices PRIMARY KEY (id), 
	CONSTRAINT fk_devices_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE, 
	CONSTRAINT uq_devices_target_hash UNIQUE (target_hash)
);
INSERT INTO "devices" VALUES('dev_0phur858iig0r6seuuv02qddn0fsgdo2','eva','fcm','{"token":"a-token"}','7237e0ce69316c66744f29f5327e5320092d6ede6b969ecba911478b5fb3b255','App …oken','2026-12-31 13:01:54.052738',NULL);
INSERT INTO "devices" VALUES('dev_0phur9coecd9h032n0tm6v9vbn0gi884','jan','slack','{"service":"slack","url":"http://127.0.0.1:35591/hook"}','8b6e0b29d7390e0c8514e227ac36666b04c1f054053b2992278c81d57b89f623 6a0ac0fd972c325d6ca5512b67a5e0ad','#orders','2026-12-31 13:03:16.744069',NULL);
CREATE TABLE digest_frames (
	id VARCHAR(320) NOT NULL, 
	parts JSON NOT NULL, 
	CONSTRAINT pk_digest_frames PRIMARY KEY (id)
);
INSERT INTO "digest_frames" VALUES('ac133d0c1fa0df6b','{"layout":"default","shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":"","sender":null,"reply_to":null,"sms_from":null},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"cs":{"other":"Nastavení oznámení"},"sk":{"other":"Nastavenia oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"pl":{"other":"Ustawienia powiadomień"},"fr":{"other":"Paramètres des notifications"},"es":{"other":"Ajustes de notificaciones"},"it":{"other":"Impostazioni delle notifiche"},"pt":{"other":"Preferências de notificação"},"nl":{"other":"Meldingsinstellingen"},"uk":{"other":"Налаштування сповіщень"},"ar":{"other":"إعدادات الإشعارات"},"he":{"other":"הגדרות התראות"}}},"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"cs":{"other":"Odhlásit odběr"},"sk":{"other":"Odhlásiť odber"},"de":{"other":"Abbestellen"},"pl":{"other":"Wypisz się"},"fr":{"other":"Se désabonner"},"es":{"other":"Darse de baja"},"it":{"other":"Annulla l’iscrizione"},"pt":{"other":"Cancelar subscrição"},"nl":{"other":"Afmelden"},"uk":{"other":"Відписатися"},"ar":{"other":"إلغاء الاشتراك"},"he":{"other":"ביטול הרשמה"}}}},"blocks":{}},"words":{"digest_heading":{"key":"zvonek.digest_heading","description":"","source_locale":"en","texts":{"en":{"other":"# new notifications","one":"# new notification"},"cs":{"other":"# nových oznámení","one":"# nové oznámení","few":"# nová oznámení"},"sk":{"other":"# nových oznámení","one":"# nové oznámenie","few":"# nové oznámenia"},"de":{"other":"# neue Benachrichtigungen","one":"# neue Benachrichtigung"},"pl":{"other":"# nowych powiadomień","one":"# nowe powiadomienie","few":"# nowe powiadomienia","many":"# nowych powiadomień"},"fr":{"other":"# nouvelles notifications","one":"# nouvelle notification","many":"# de nouvelles notifications"},"es":{"other":"# notificaciones nuevas","one":"# notificación nueva","many":"# de notificaciones nuevas"},"it":{"other":"# nuove notifiche","one":"# nuova notifica","many":"# di nuove notifiche"},"pt":{"other":"# novas notificações","one":"# nova notificação","many":"# de novas notificações"},"nl":{"other":"# nieuwe meldingen","one":"# nieuwe melding"},"uk":{"other":"# нових сповіщень","one":"# нове сповіщення","few":"# нові сповіщення","many":"# нових сповіщень"}}},"digest_more":{"key":"zvonek.digest_more","description":"","source_locale":"en","texts":{"en":{"other":"and # more","one":"and # more"},"cs":{"other":"a další (#)","one":"a další (#)","few":"a další (#)"},"sk":{"other":"a # ďalších","one":"a # ďalšie","few":"a # ďalšie"},"de":{"other":"und # weitere","one":"und # weitere"},"pl":{"other":"i jeszcze #","one":"i jeszcze #","few":"i jeszcze #","many":"i jeszcze #"},"fr":{"other":"et # autres","one":"et # autre","many":"et # d’autres"},"es":{"other":"y # más","one":"y # más","many":"y # más"},"it":{"other":"e altre #","one":"e # altra","many":"e altre #"},"pt":{"other":"e mais #","one":"e mais #","many":"e mais #"},"nl":{"other":"en nog #","one":"en nog #"},"uk":{"other":"і ще #","one":"і ще #","few":"і ще #","many":"і ще #"}}}}}');
CREATE TABLE "domain_rollups" (
	bucket DATETIME NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	brand VARCHAR(320) DEFAULT 'default' NOT NULL, 
	CONSTRAINT pk_domain_rollups PRIMARY KEY (bucket, domain, template_key, channel, provider, measure, brand)
);
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','capture.test','order','email','capture','bounced:hard_bounce',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','capture.test','order','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','order','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','order','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','code','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','code','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','comments','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','comments','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','invoice','email','capture','sent',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','invoice','email','capture','tracks_clicks',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','invoice','email','capture','tracks_opens',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','welcome','email','capture','sent',2,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','welcome','email','capture','tracks_opens',2,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','welcome','email','capture','converted',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','offer','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','offer','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.org','news','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.org','news','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','news','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:00:00.000000','example.com','news','email','capture','tracks_opens',1,'default');
CREATE TABLE earlier_drafts (
	id INTEGER NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	document JSON NOT NULL, 
	cause VARCHAR(320) NOT NULL, 
	written_by TEXT NOT NULL, 
	replaced_by TEXT NOT NULL, 
	replaced_at DATETIME NOT NULL, 
	CONSTRAINT pk_earlier_drafts PRIMARY KEY (id), 
	CONSTRAINT fk_earlier_drafts_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
INSERT INTO "earlier_drafts" VALUES(1,'offer','{"content":{"en":{"email":{"subject":"Old","body":"<p>Hello</p>"}}}}','replace','key tests','key tests','2026-12-31 13:02:45.794683');
CREATE TABLE erased_addresses (
	keyed_hash VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_erased_addresses PRIMARY KEY (keyed_hash)
);
INSERT INTO "erased_addresses" VALUES('6bf2f3eae61187f2d8ef4b8c3ccabffc50d20dcbbeaf745f23e1f81554726876');
CREATE TABLE erasure_key (
	id INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	CONSTRAINT pk_erasure_key PRIMARY KEY (id)
);
INSERT INTO "erasure_key" VALUES(1,'15200e24b2bcac28bc588244f6a7e6b6b82138732f2a6ed7bf704c392b5cd5ea');
CREATE TABLE event_references (
	search_key VARCHAR(320) NOT NULL, 
	event_id VARCHAR(320) NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_event_references PRIMARY KEY (search_key, event_id), 
	CONSTRAINT fk_event_references_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
INSERT INTO "event_references" VALUES('a-7','evt_0phur85krnpl9qn879v5sihj0oksomak','A-7');
CREATE TABLE events (
	id VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	data JSON NOT NULL, 
	earlier_data JSON NOT NULL, 
	secrets_wiped_at DATETIME, 
	"plan" JSON NOT NULL, 
	priority INTEGER NOT NULL, 
	topic_key VARCHAR(320), 
	broadcast BOOLEAN NOT NULL, 
	actor TEXT NOT NULL, 
	idempotency_key VARCHAR(320), 
	body_hash TEXT, 
	cancel_key VARCHAR(320), 
	created_at DATETIME NOT NULL, 
	send_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	cancelled_at DATETIME, 
	due_at DATETIME NOT NULL, 
	cursor VARCHAR(320) NOT NULL, 
	audience INTEGER NOT NULL, 
	message_count INTEGER NOT NULL, 
	fanned_out_at DATETIME, faults INTEGER, attachments JSON, brand VARCHAR(320), goal VARCHAR(320), has_follow_ups BOOLEAN, parent_id VARCHAR(320), follow_up JSON, condition JSON, except_topic_key VARCHAR(320), local_time JSON, weight INTEGER, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT uq_events_idempotency_key UNIQUE (idempotency_key)
);
INSERT INTO "events" VALUES('evt_0phur85krnpl9qn879v5sihj0oksomak','order','{"n":3}','[]',NULL,'{"channels":[{"channel":"inapp"},{"channel":"push"},{"channel":"email"},{"channel":"sms"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,'all',0,'key tests',NULL,NULL,NULL,'2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758',NULL,NULL,'2026-12-31 13:01:59.329039','',2,8,'2026-12-31 13:01:59.329039',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8aadiocconq11kd6ihfscee0sr1','code','{"code":"4711"}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',0,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:04.672159','2026-12-31 13:02:04.672159',NULL,NULL,'2026-12-31 13:02:05.023791','',1,1,'2026-12-31 13:02:05.023791',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8bnkc74aphl77rt5ptvhfumn7v6','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:07.635200','2026-12-31 13:02:07.635200',NULL,NULL,'2026-12-31 13:02:07.883893','',1,1,'2026-12-31 13:02:07.883893',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8cut7jbsc5cll956vous43j9u0o','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:10.209236','2026-12-31 13:02:10.209236',NULL,NULL,'2026-12-31 13:02:10.761546','',1,1,'2026-12-31 13:02:10.761546',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8isjpi38p1f84rv0cdka0rsvfft','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:22.641752','2026-12-31 13:02:22.641752',NULL,NULL,'2026-12-31 13:02:23.180175','',1,1,'2026-12-31 13:02:23.180175',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8lenr5gog6901dt5n7tvl0gvsu8','invoice','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:28.023997','2026-12-31 13:02:28.023997',NULL,NULL,'2026-12-31 13:02:28.840769','',1,1,'2026-12-31 13:02:28.840769',NULL,'[{"name":"Faktura č. 17.pdf","content_type":"application/pdf","size":22,"sha256":"6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7","charset":null,"method":null}]','run',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8nvsupk3g31d1qkfm4sin2t4nnp','invoice','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:33.342887','2026-12-31 15:02:27.838949',NULL,NULL,'2026-12-31 15:02:27.838949','',0,0,NULL,NULL,'[{"name":"Faktura č. 17.pdf","content_type":"application/pdf","size":22,"sha256":"6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7","charset":null,"method":null}]','run',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8pielo9n53g89ej502j8vguknmp','welcome','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:36.655970','2026-12-31 13:02:36.655970',NULL,NULL,'2026-12-31 13:02:37.206613','',1,1,'2026-12-31 13:02:37.206613',NULL,NULL,NULL,'paid',1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8pig07e30l0rrotepbf75ltbd93','tips','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:36.655970','2026-12-31 15:02:36.655970',NULL,NULL,'2026-12-31 15:02:36.655970','',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'evt_0phur8pielo9n53g89ej502j8vguknmp','{"template":"tips","after":"2h","unless":"clicked","parent_template":"welcome","goal":"paid","topic":null,"number":0}',NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8r3830i8f1u3c8onnb8lc7q3ohn','welcome','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:39.853748','2026-12-31 13:02:39.853748',NULL,NULL,'2026-12-31 13:02:40.186948','',1,1,'2026-12-31 13:02:40.186948',NULL,NULL,NULL,'paid',1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8r389lnd3nr3ugps87e35jkr6qj','tips','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:39.853748','2026-12-31 15:02:39.853748',NULL,NULL,'2026-12-31 15:02:39.853748','',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'evt_0phur8r3830i8f1u3c8onnb8lc7q3ohn','{"template":"tips","after":"2h","unless":"clicked","parent_template":"welcome","goal":"paid","topic":null,"number":0}',NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur8uqjcncepu4ofdgkt3prs901c60','offer','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,'teams',0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:47.675685','2026-12-31 13:02:47.675685',NULL,NULL,'2026-12-31 13:02:49.088454','',1,1,'2026-12-31 13:02:49.088454',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur91sp5o144tbkmeghltcb0da2s95','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:54.110052','2026-12-31 13:02:54.110052',NULL,NULL,'2026-12-31 13:02:54.834274','',1,1,'2026-12-31 13:02:54.834274',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur93fn4fh5p7tvpuvnqu4djhmpgdf','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:02:57.448206','2026-12-31 13:02:57.448206',NULL,NULL,'2026-12-31 13:02:57.930003','',1,1,'2026-12-31 13:02:57.930003',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur96pbe6j7fc0dfadov9cltf5omkm','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:03:04.371073','2026-12-31 13:03:04.371073',NULL,'2026-12-31 13:03:10.952096','2026-12-31 13:03:05.886804','',1,1,'2026-12-31 13:03:05.886804',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phur9crca5po12mi5k7mj3rr8ornnib','alert','{}','[]',NULL,'{"channels":[{"channel":"chat"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:03:17.086849','2026-12-31 13:03:17.086849',NULL,NULL,'2026-12-31 13:03:17.551337','',1,1,'2026-12-31 13:03:17.551337',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE experiments (
	template_key VARCHAR(320) NOT NULL, 
	number INTEGER NOT NULL, 
	share INTEGER NOT NULL, 
	old_version INTEGER NOT NULL, 
	new_version INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	started_by TEXT NOT NULL, 
	outcome VARCHAR(320), 
	detail TEXT, 
	ended_at DATETIME, 
	ended_by TEXT, 
	results JSON, 
	counted_at DATETIME, 
	due_at DATETIME, 
	owes_notice BOOLEAN NOT NULL, 
	broadcast VARCHAR(320), 
	wait TEXT, 
	CONSTRAINT pk_experiments PRIMARY KEY (template_key, number), 
	CONSTRAINT fk_experiments_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
INSERT INTO "experiments" VALUES('offer',2,50,1,2,'2026-12-31 13:02:46.843497','key tests',NULL,NULL,NULL,NULL,'{"old":{"messages":1,"reached":1,"addressed":1,"mailed":1,"in_app":0,"confirmable":0,"tracks_opens":1,"tracks_clicks":0,"delivered":0,"bounced":0,"opened":0,"clicked":0,"read":0,"converted":0,"unsubscribed":0,"complained":0},"new":{"messages":0,"reached":0,"addressed":0,"mailed":0,"in_app":0,"confirmable":0,"tracks_opens":0,"tracks_clicks":0,"delivered":0,"bounced":0,"opened":0,"clicked":0,"read":0,"converted":0,"unsubscribed":0,"complained":0}}','2026-12-31 13:03:21.506555','2026-12-31 13:03:36.506555',0,NULL,NULL);
CREATE TABLE feed_bounds (
	id INTEGER NOT NULL, 
	trimmed BIGINT NOT NULL, 
	head BIGINT NOT NULL, 
	CONSTRAINT pk_feed_bounds PRIMARY KEY (id)
);
INSERT INTO "feed_bounds" VALUES(1,0,32);
CREATE TABLE feed_chunks (
	last BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	tag INTEGER NOT NULL, 
	types INTEGER NOT NULL, 
	newest_at DATETIME NOT NULL, 
	batches BLOB NOT NULL, 
	CONSTRAINT pk_feed_chunks PRIMARY KEY (last)
);
INSERT INTO "feed_chunks" VALUES(4,4,1070617952,20480,'2026-12-31 13:01:54.362816',X'789C7DD04D6EC2301086E1BB781D22CF8F2736E760D5280BFF8C4B2512A224BD3F169558510E30CF7C7AC7D154062B7940861044B56ACDDE74062DCA09F04470013A5B383BEC49887DF832DD389A43E7F5160FEDD7DF74FBD9AF5ADAD17D2BBA990EA669EA4623DE02472A2E3AF525E36015FE91BD8863FA20E77BD117EC43485E7C1C1C54660C51E93D4CBD300CCC1FE179D6E5D85FF850B5CDAE903295626DC90EE52DCEAD077A903F7CDD5ABA4D97AC7B9FAF71F97EEA48A984E06C2B11DACC4CB50886144DFB353D00F9BC68B2');
INSERT INTO "feed_chunks" VALUES(14,10,895394878,1047,'2026-12-31 13:02:02.883689',X'789CAD94DD8EDB201085DFC5D7D90886E16F9FA3578DA2086C706CC71863F0F3D769F6A6D9A45576CB0D421AE67C3A3A3387438556382F0DD7CA70E7B50510ACDA554040BC517863F40765EF04DE09DD23A300F8B3DA1D0ED5E896C5B46EBF0C5D8CAED97E8C4B7B22F15C9292334DE0D33A95CEB7DD9434141B6C74446C656ECD1F657C48215EF41C94D42B5FBA734FA6619946336C65536A5CDAEE5896F37685E9649A266DA2D5F178DC1DAA7AFBE4D0B15AD4A6A68C79ADE109B644C1B4BEC37621DF33C756B5C9FAB504688B4ECC97D034D67C953994CBE5C66A517A219542CA854353D7CCDA87ACB0A7C824B27FB326EB868E76C516E05DF662703C73CF5E6775A3E92E1FB0BBBF6BCEA46748FA95E8DC0FCA5D62C191D5EDF7347F1BC495276824D3C49B1A408272E299419A097A67909D4AA81F64F03F7B549D4D6A4E37B18F142A8D9C1104858658C74563D9E314C29E2B000D37F0A5C478CD723785FD16EB2B3ABD354445B9B5968A1A904A6DD06AFEA4A140A9C47DAC1F4FE3ECF8C8BD5738921C580E6A9C0BA27DDD89655CAEAF985D739A4AAEFE88CC934DD0CF7935862E83AE67248CAE73EE7BFCAAF6A745A0806D43C3A54452732FC1A0534F1C538A0975E758E32EDDEAD267EED04F004DEEB36D54496BD3B29C68995FE7EE8289F1F3843D159EA30F2D6D15713363732F7A1C274FE5F784B7F30B0C73DF91');
INSERT INTO "feed_chunks" VALUES(15,1,727120881,1,'2026-12-31 13:02:05.909567',X'789C35CA4B0E83201400C0BBB056C3C3F0F31C5D95340DF210AD8055B4E72F5D74D6630C51964944316AC511272E344A491AC228132DB0B6871BF4036503E59DA69A0B79278D3124F9526CF05DF1F9AC3D95F0A4EFF93A940DE076A77591479039BE20CDEBA9B28F636DFE73FE9BC565736ECB3BC08A6299A7E2BCA7E580DADC86FEB7935D2269F215E3A3FA021F1D3608');
INSERT INTO "feed_chunks" VALUES(16,1,2036697597,1,'2026-12-31 13:02:17.798510',X'789C258B4B0E83201400EFF2D668DE83CAC7737455D23408040DA2AD68CF5F92CE7232632D184467D434712D25068A266804061CB9EC887782EE2446E423A95E193D103E80590B25D6EA52EC6BDCCE96979A5EF89EAF43FB5994ACDCB1E4F3B3670A350F3A791D6F5F60DBB5AE0CFC5E4ABB6ADB6271CBFAF7CFC60F20462B69');
INSERT INTO "feed_chunks" VALUES(17,1,777263997,16384,'2026-12-31 13:02:27.749979',X'789C0DCB490E80200C00C0BFF48C065A91D477789278603392B89088BE5FE63ED60269E737F2DA488E51EB10B6C82000258E9DC28ED4AC689238A1E9CDC06C7801612DD47496C3D5D497D71FF9D9536C295FDF9D4302A1D6E60796C71AB6');
INSERT INTO "feed_chunks" VALUES(18,1,350464569,1,'2026-12-31 13:02:31.284680',X'789C35CB4B0E83201440D1BD3056C31F741D1D95348DA10FC42236F2597FE9A0777CAE31C869313B27ECCA0118518E00566840145339123A3272236CC1746164A29A4B8DEF6830061D90F3EA61CA904AE747F64FFCD9EAA5E325CB4E9C7D072E958E69AB7CD7C9B6663B8356FE0CD225FCE9E58CC9AB88A44A8BD8B75C756721B53358F80DC71A221A528DF1D1FB02C07336EC');
INSERT INTO "feed_chunks" VALUES(20,2,1724651231,16384,'2026-12-31 13:02:36.402209',X'789C7DCC410AC2301000C0BFEC390D9BDD4DD2F61D9E0C3924668B85160B8DF87D05AFE20366528225B4B12CE21B16891C90C62A608090C2E0686077713C23CD2C769CBC78BA824909BAEEC756BADAE359B7F5BC6BFBA0BE1E27189773360914B9C41059595C212F152BFF8C831524C2E94FFCD2EDF6D8F57BE7372CFD321C');
INSERT INTO "feed_chunks" VALUES(21,1,1555686201,1,'2026-12-31 13:02:38.760465',X'789C35CB4B0E82301440D1BD748CA47DA51F5887231B630ABE54B03F28C5ED8B03EFF85C63887A5A2E418E74D2DD644158018A340428C80B830B6757C6070A03D7AD92B493E2461A6348C052ACC3B660DC4F1E8A7BD0FCAA9BCE1B17A2B231437231AE35279695AC6B0E27C363FFB3197DEAA3E04EF7B8080A8B3E5C7DC7904FF6413FA580BF21D8D9932656EFEF675F7DF33690');
INSERT INTO "feed_chunks" VALUES(22,1,1136408635,1,'2026-12-31 13:02:41.050022',X'789C35CB4D0EC2201040E1BBB06E9B61A654EC395C498CA1145A22D05FF4FAE2C2B7FE9E52CC74573BC81185710685166069641543C0AEE65813BF71EA01FB9637200010EFAC528A457B1C7AB2CD61D359783CA627AC73DEE52E75D61B0F08EE15A2EBC44EBEF5BBA1B530FB3EFF8C2481978E673272496990C15C365AE654D8C706B344FB1BA2F681552987F0287D0195A8360D');
INSERT INTO "feed_chunks" VALUES(23,1,698046770,16384,'2026-12-31 13:02:45.597188',X'789C0DCB490E80200C40D1BB740DC422653A872B890B87124D301AC5FBCB5FBF9F12183F3BB2E8BD0976B5B431B90C0274A7AD442D7B1CB08F9D8E861405D7DC082225A87CDE65AEACEE6F29C7BBF3D6A62B677E40E0D4FA011A5118FA');
INSERT INTO "feed_chunks" VALUES(24,1,1400969303,1,'2026-12-31 13:02:51.050430',X'789C2DCA4B0E83201400C0BBB056F300F1778EAE4A9A469087564414F4FCA549673D5212C651F54A770D034519B6936815290803D69494959C3E281F800D825620A0E6F02485946433318ED654D1F894FB16ED1BC27C9DDD6D85056C77F4C173988F6EA9D38A6E16213773A77FBB8E8FF6DA84ABDE71B26BE2E18C3D50DD406E3BA2397F7D1B17470A7F39F7CABE316635F9');
INSERT INTO "feed_chunks" VALUES(26,2,1483253451,20480,'2026-12-31 13:02:53.909714',X'789C75CD410E82301085E1BB745D08D33243C773B8B2E9625AA662828400C6EB4B74EDFAE5FF5E8C466AC90C40E819186A05A862AC719DA3065CE3E10AFED2B90BFA1669080837636334873ED7590E6DD7579E1FFBA4E3192DFADE8D8594928D865C20299EFAA2413874DC71FE039FD300FD0F5E37ADBAE952746FCB24CBFD2B4BC08CACC85258B027F2821587D19C5FE90383873609');
INSERT INTO "feed_chunks" VALUES(27,1,1440830251,1,'2026-12-31 13:02:58.775381',X'789C35CA4D1282201800D0BBB056873F053C47AB9CA6C1FC00158842ECFAD1A2B77ED384CC63565A80E284AB450E1CA866A84114D3A125B465E442D888E9D8CB4E889E497245CD34A100396B0B5D8678D41EB2BDE3E4CA5BB1A8BC13EB862DDB13010AEB199E3B55B3AC0DCEE3DF4CE4C6F5491C672A677C15BE6C2E24BB98DA227CF26F07BD7AD4C4E2FDADFA02F2FB35D7');
INSERT INTO "feed_chunks" VALUES(28,1,640672279,1,'2026-12-31 13:03:06.741513',X'789C2DCA4B0E83201440D1BD3056C347B0761D8E4A9A0681A7288815B4DB2F4D7A7387474A0482B79882E815306D3931861954218AA9A809AD191908BBE3B268BA9670C21EA89212059B929A6C93EC960B0F697AE17D3E8FBE9BC5FCBEC57DE9C0AD794A9A8E697147745098BDF29F897DB4A2188D0D2813AF5EFB0C3C863514B6D94FFAE9A09C47D5767AFF2C7D013E623699');
INSERT INTO "feed_chunks" VALUES(31,3,466449937,21504,'2026-12-31 13:03:16.517192',X'789C6DCE4D6EC3201086E1BBB07610C3F0DB737415E4C5004312C9752DE3DC3F246D769166FB3DEFA4242022AA5CB2725E17CB159B0E62125A6977027D42F806FC52E3A25406A3D76731A524B69D1BEFBC16EEB25C69BD701D2BA8A65426AB916A052CB992B1A63631CFF39444CBBE04721C88A237A1D900F8A905562AEFDDBBD5EFDBC8F57EFB5DE5709F25FD0772C38251550AB1F810B905DF3E824E5AF010FFC1837FB6850E96DB3D2FB77E7DFD4E0BEF879860C8F30396EC4D9B');
INSERT INTO "feed_chunks" VALUES(32,1,711136158,1,'2026-12-31 13:03:19.647036',X'789C2DCD4B0E83201804E0BBB05603FCBCF41C5DD5340D20BE2A6A41387F31E96C66F365A6EF11958451904A18C38CE3038C834115A2988A9AD01AC8834087A1236D2398C4209EA8EA7BE45D8C7A724D74FB55B88FD31B9F730AED009719577BC6CC455239415689E1EF0AA43097AF3FB3C16A7E1E84FA857FA45F210475847D5FEE73BDB970AFDA5997DAD3B6BD4A7EE3D7356A');
CREATE TABLE feed_pending (
	id INTEGER NOT NULL, 
	batch TEXT NOT NULL, 
	CONSTRAINT pk_feed_pending PRIMARY KEY (id)
);
CREATE TABLE image_contents (
	image_id VARCHAR(320) NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_image_contents PRIMARY KEY (image_id), 
	CONSTRAINT fk_image_contents_image_id FOREIGN KEY(image_id) REFERENCES images (id) ON DELETE CASCADE
);
INSERT INTO "image_contents" VALUES('a46b4274ccced69eccb55f881c3dba8c',X'89504E470D0A1A0A0000000D494844520000001E00000014080200000015C91A930000002149444154789C63FCCF402BC0443393478D1E357AD4E851A3478D1E359A86460300A99A0127EAFB55CD0000000049454E44AE426082');
CREATE TABLE images (
	id VARCHAR(320) NOT NULL, 
	name TEXT NOT NULL, 
	extension VARCHAR(320) NOT NULL, 
	width INTEGER NOT NULL, 
	height INTEGER NOT NULL, 
	size INTEGER NOT NULL, 
	uploaded_at DATETIME NOT NULL, 
	uploaded_by TEXT NOT NULL, 
	listed_at DATETIME NOT NULL, 
	archived_at DATETIME, 
	given_to_app BOOLEAN NOT NULL, 
	CONSTRAINT pk_images PRIMARY KEY (id)
);
INSERT INTO "images" VALUES('a46b4274ccced69eccb55f881c3dba8c','logo.png','png',30,20,90,'2026-12-31 13:02:25.012946','key tests','2026-12-31 13:02:25.012946',NULL,1);
CREATE TABLE import_chunks (
	import_id VARCHAR(320) NOT NULL, 
	number INTEGER NOT NULL, 
	rows JSON NOT NULL, 
	refused JSON, 
	CONSTRAINT pk_import_chunks PRIMARY KEY (import_id, number), 
	CONSTRAINT fk_import_chunks_import_id FOREIGN KEY(import_id) REFERENCES imports (id) ON DELETE CASCADE
);
CREATE TABLE imports (
	id VARCHAR(320) NOT NULL, 
	job JSON NOT NULL, 
	owner VARCHAR(320) NOT NULL, 
	size INTEGER NOT NULL, 
	stage VARCHAR(320) NOT NULL, 
	task_id VARCHAR(320), 
	counts JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	cleared_at DATETIME, twin_rows JSON, 
	CONSTRAINT pk_imports PRIMARY KEY (id)
);
CREATE TABLE inbox_items (
	id VARCHAR(320) NOT NULL, 
	message_id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	revision BIGINT NOT NULL, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	url TEXT, 
	created_at DATETIME NOT NULL, 
	read_at DATETIME, 
	CONSTRAINT pk_inbox_items PRIMARY KEY (id), 
	CONSTRAINT fk_inbox_items_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE, 
	CONSTRAINT uq_inbox_items_message_id UNIQUE (message_id)
);
INSERT INTO "inbox_items" VALUES('item_0phur89gsu7gbg7k9g5g3a2524nmjils','msg_0phur87q1njo22dtjtbd8urvdg3tr1uq','eva',1,'Order 3','Shipped',NULL,'2026-12-31 13:02:02.883689',NULL);
INSERT INTO "inbox_items" VALUES('item_0phur89gt2tk0ev1a4b2cru5f9h0crjg','msg_0phur87q1qpfng1g80eq33qj6j4mof17','gone',1,'Order 3','Shipped',NULL,'2026-12-31 13:02:02.883689',NULL);
CREATE TABLE inboxes (
	recipient_id VARCHAR(320) NOT NULL, 
	unread INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	CONSTRAINT pk_inboxes PRIMARY KEY (recipient_id), 
	CONSTRAINT fk_inboxes_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "inboxes" VALUES('eva',1,1);
INSERT INTO "inboxes" VALUES('gone',1,1);
CREATE TABLE leases (
	name VARCHAR(320) NOT NULL, 
	until DATETIME NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (name)
);
CREATE TABLE login_attempts (
	id INTEGER NOT NULL, 
	email VARCHAR(320) NOT NULL, 
	source VARCHAR(320) NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_login_attempts PRIMARY KEY (id)
);
CREATE TABLE messages (
	id VARCHAR(320) NOT NULL, 
	event_id VARCHAR(320), 
	template_key VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320), 
	channel VARCHAR(320) NOT NULL, 
	device_id VARCHAR(320) NOT NULL, 
	copy INTEGER NOT NULL, 
	step INTEGER, 
	priority INTEGER NOT NULL, 
	address TEXT, 
	address_key VARCHAR(320), 
	pinned BOOLEAN NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	status VARCHAR(320) NOT NULL, 
	reason VARCHAR(320), 
	detail TEXT, 
	history JSON NOT NULL, 
	held BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	dated_at DATETIME NOT NULL, 
	ready_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	attempts INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	resends_left INTEGER NOT NULL, 
	lease_until DATETIME, 
	replayed_at DATETIME, 
	version INTEGER, 
	locale TEXT, 
	variables JSON, 
	provider VARCHAR(320), 
	provider_id TEXT, 
	provider_key VARCHAR(320), 
	segments INTEGER, 
	sent_at DATETIME, 
	opened_at DATETIME, 
	machine_opened_at DATETIME, 
	clicked_at DATETIME, 
	complained_at DATETIME, 
	unsubscribed_at DATETIME, 
	read_at DATETIME, 
	digest_id VARCHAR(320), 
	digest_key VARCHAR(320), 
	digest JSON, 
	alone BOOLEAN NOT NULL, 
	exempt BOOLEAN, refused_at DATETIME, tracks_opens BOOLEAN, tracks_clicks BOOLEAN, machine_clicked_at DATETIME, brand VARCHAR(320) DEFAULT 'default' NOT NULL, cohort VARCHAR(320), converted_at DATETIME, funnel JSON, weight INTEGER, 
	CONSTRAINT pk_messages PRIMARY KEY (id), 
	CONSTRAINT uq_messages_once UNIQUE (event_id, recipient_id, channel, device_id, copy)
);
INSERT INTO "messages" VALUES('msg_0phur87q1njo22dtjtbd8urvdg3tr1uq','evt_0phur85krnpl9qn879v5sihj0oksomak','order','eva','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[[0,"waiting","","queued"],[3554650,"delivered","inbox"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:02.883689','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','inbox',NULL,NULL,NULL,'2026-12-31 13:02:02.883689',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1pg8grbfvun2gu9r3funddba','evt_0phur85krnpl9qn879v5sihj0oksomak','order','eva','push','dev_0phur858iig0r6seuuv02qddn0fsgdo2',0,NULL,1,'App …oken',NULL,0,'','sent',NULL,NULL,'[[0,"waiting","","queued"],[2417360,"sent","capture"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:01.431224','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:02:01.431224',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1q0j340jv09tjk8elpu4m3cg','evt_0phur85krnpl9qn879v5sihj0oksomak','order','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[2814704,"sent","capture"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:01.889301','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',1,0,0,NULL,NULL,1,'cs','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:02:01.889301',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1qe5m5ff84m0tn3tn8mqu44b','evt_0phur85krnpl9qn879v5sihj0oksomak','order','eva','sms','',0,NULL,1,'+420601123456','+420601123456',0,'','skipped','opted_out',NULL,'[[0,"waiting","","queued"],[3318830,"skipped","","opted_out"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:02.647869','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1qpfng1g80eq33qj6j4mof17','evt_0phur85krnpl9qn879v5sihj0oksomak','order','gone','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[[0,"waiting","","queued"],[3554650,"delivered","inbox"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:02.883689','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","email":"bounce@capture.test"},"brand":0}','inbox',NULL,NULL,NULL,'2026-12-31 13:02:02.883689',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1r2frvouifgior92ubnbpe06','evt_0phur85krnpl9qn879v5sihj0oksomak','order','gone','push','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[[0,"waiting","","queued"],[2102185,"skipped","","no_address"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:01.431224','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1rbeki1iubu25itf6ke5t5f3','evt_0phur85krnpl9qn879v5sihj0oksomak','order','gone','email','',0,NULL,1,'bounce@capture.test','bounce@capture.test',0,'capture.test','bounced','hard_bounce','550 5.1.1 No such user','[[0,"waiting","","queued"],[2814704,"sent","capture"],[2864574,"bounced","capture","hard_bounce","550 5.1.1 No such user"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:01.889301','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","email":"bounce@capture.test"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:02:01.889301',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur87q1rjqtvaa1sk9cq4031vqtjj4','evt_0phur85krnpl9qn879v5sihj0oksomak','order','gone','sms','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[[0,"waiting","","queued"],[3318830,"skipped","","no_address"]]',0,'2026-12-31 13:01:59.329039','2026-12-31 13:02:02.647869','2026-12-31 13:01:54.870758','2026-12-31 13:01:54.870758','2027-01-03 13:01:54.870758',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8ag1cqc99s7rg7nlj1mhkt8nelb','evt_0phur8aadiocconq11kd6ihfscee0sr1','code','eva','email','',0,NULL,0,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[885776,"sent","capture"]]',0,'2026-12-31 13:02:05.023791','2026-12-31 13:02:05.698285','2026-12-31 13:02:04.672159','2026-12-31 13:02:04.672159','2027-01-03 13:02:04.672159',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:02:05.698285',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8brduv1rbkj6mtv53ft9elocj65','evt_0phur8bnkc74aphl77rt5ptvhfumn7v6','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[[0,"waiting","","queued"],[1041778,"waiting","","digest"],[5537805,"digested"]]',0,'2026-12-31 13:02:07.883893','2026-12-31 13:02:13.421698','2026-12-31 13:02:07.635200','2026-12-31 14:02:08.925671','2036-12-28 13:02:07.635200',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phur8ch3mk7ariktqok1dsk58gc8e4v',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8ch3mk7ariktqok1dsk58gc8e4v',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","digest"],[3685137,"waiting","","queued"],[8872839,"sent","capture"]]',0,'2026-12-31 13:02:08.925671','2026-12-31 13:02:13.421698','2026-12-31 13:02:12.610808','2026-12-31 13:02:12.610808','2036-12-28 13:02:12.610808',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:02:13.421698',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"kind":"template","count":2,"listed":[{"event":"evt_0phur8bnkc74aphl77rt5ptvhfumn7v6","version":1,"revision":0},{"event":"evt_0phur8cut7jbsc5cll956vous43j9u0o","version":1,"revision":0}],"newest":{"event":"evt_0phur8cut7jbsc5cll956vous43j9u0o","version":1,"revision":0},"routed":false,"frame":"ac133d0c1fa0df6b","categories":["comments"]}',0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8d7b4kee3cg7u6euhrb2p190j85','evt_0phur8cut7jbsc5cll956vous43j9u0o','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[[0,"waiting","","queued"],[612400,"waiting","","digest"],[2660152,"digested"]]',0,'2026-12-31 13:02:10.761546','2026-12-31 13:02:13.421698','2026-12-31 13:02:10.209236','2026-12-31 14:02:08.925671','2036-12-28 13:02:10.209236',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phur8ch3mk7ariktqok1dsk58gc8e4v',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8j5dhar3v0cbr5mck1jkuqu875m','evt_0phur8isjpi38p1f84rv0cdka0rsvfft','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","queued"],[735055,"waiting","","digest"]]',1,'2026-12-31 13:02:23.180175','2026-12-31 13:02:23.180175','2026-12-31 13:02:22.641752','2026-12-31 14:02:23.915230','2036-12-28 13:02:22.641752',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phur8jioaljfu1rb3pivbtgii9ljen6',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8jioaljfu1rb3pivbtgii9ljen6',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","digest"]]',0,'2026-12-31 13:02:23.915230','2026-12-31 13:02:23.915230','2026-12-31 14:02:23.915230','2026-12-31 14:02:23.915230','2036-12-28 14:02:23.915230',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'template:c696d698bfa9d2a2301df2fa5b184c73','{"kind":"template","uncounted":1}',0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8lr6tj1fcki4678lnhu4j8ncvvc','evt_0phur8lenr5gog6901dt5n7tvl0gvsu8','invoice','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',1,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[2443911,"sent","capture"]]',0,'2026-12-31 13:02:28.840769','2026-12-31 13:02:30.515908','2026-12-31 13:02:28.023997','2026-12-31 13:02:28.023997','2027-01-03 13:02:28.023997',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:02:30.515908',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,1,NULL,'run','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur8pr355u1bp2ognnqupo1p76uqpm','evt_0phur8pielo9n53g89ej502j8vguknmp','welcome','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[1553852,"sent","capture"]]',0,'2026-12-31 13:02:37.206613','2026-12-31 13:02:38.634076','2026-12-31 13:02:36.655970','2026-12-31 13:02:36.655970','2027-01-03 13:02:36.655970',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:02:38.634076',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,'{"template":"welcome","entered_at":"2026-12-31T13:02:36.655970+00:00","step":"first"}',NULL);
INSERT INTO "messages" VALUES('msg_0phur8r8auaq1l20fklmf65r3i4irc3p','evt_0phur8r3830i8f1u3c8onnb8lc7q3ohn','welcome','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[863074,"sent","capture"]]',0,'2026-12-31 13:02:40.186948','2026-12-31 13:02:40.915583','2026-12-31 13:02:39.853748','2026-12-31 13:02:39.853748','2027-01-03 13:02:39.853748',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:02:40.915583',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all','2026-12-31 13:02:43.379685','{"template":"welcome","entered_at":"2026-12-31T13:02:39.853748+00:00","step":"first"}',NULL);
INSERT INTO "messages" VALUES('msg_0phur8vg5g0f7ofnpn30hq8i4tkflh5p','evt_0phur8uqjcncepu4ofdgkt3prs901c60','offer','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[1961976,"sent","capture"]]',0,'2026-12-31 13:02:49.088454','2026-12-31 13:02:50.763723','2026-12-31 13:02:47.675685','2026-12-31 13:02:47.675685','2027-01-03 13:02:47.675685',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:02:50.763723',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','2:old',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur92810hatt6thdf1mm6k3hhkqpd3','evt_0phur91sp5o144tbkmeghltcb0da2s95','news','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","queued"],[1621798,"waiting","","digest"]]',1,'2026-12-31 13:02:54.834274','2026-12-31 13:02:54.834274','2026-12-31 13:02:54.110052','2027-01-04 08:00:00.000000','2027-01-03 13:02:54.110052',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phur9328i8knhrkof31k2k0rsbuder7',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur9328i8knhrkof31k2k0rsbuder7',NULL,'news','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","digest"]]',0,'2026-12-31 13:02:56.456072','2026-12-31 13:02:56.456072','2027-01-04 08:00:00.000000','2027-01-04 08:00:00.000000','2027-01-07 08:00:00.000000',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'chosen:d01a8a8f1f91bc91aa54a87c3b2b197b','{"kind":"chosen","uncounted":1,"category":"news"}',0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur93n9lh7ij0g3kp1e2eivmok29b8','evt_0phur93fn4fh5p7tvpuvnqu4djhmpgdf','news','jan','email','',0,NULL,1,'jan@example.org','jan@example.org',0,'example.org','sent',NULL,NULL,'[[0,"waiting","","queued"],[845378,"sent","capture"]]',0,'2026-12-31 13:02:57.930003','2026-12-31 13:02:58.632806','2026-12-31 13:02:57.448206','2026-12-31 13:02:57.448206','2027-01-03 13:02:57.448206',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan@example.org","email":"jan@example.org"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:02:58.632806',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur97h6hq8opj7fiktgsc2bsjiroif','evt_0phur96pbe6j7fc0dfadov9cltf5omkm','news',NULL,'email','',0,NULL,1,NULL,NULL,1,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[854709,"sent","capture"]]',0,'2026-12-31 13:03:05.886804','2026-12-31 13:03:06.614167','2026-12-31 13:03:04.371073','2026-12-31 13:03:04.371073','2027-01-03 13:03:04.371073',1,0,0,NULL,NULL,1,'en',NULL,'capture',NULL,NULL,NULL,'2026-12-31 13:03:06.614167',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phur9d3tbfjcpsv56u8vu3v8u40qj31','evt_0phur9crca5po12mi5k7mj3rr8ornnib','alert','jan','chat','dev_0phur9coecd9h032n0tm6v9vbn0gi884',0,NULL,1,'#orders',NULL,0,'','sent',NULL,NULL,'[[0,"waiting","","queued"],[2095699,"sent","capture"]]',0,'2026-12-31 13:03:17.551337','2026-12-31 13:03:19.450833','2026-12-31 13:03:17.086849','2026-12-31 13:03:17.086849','2027-01-03 13:03:17.086849',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:03:19.450833',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
CREATE TABLE open_editors (
	template_key VARCHAR(320) NOT NULL, 
	email VARCHAR(320) NOT NULL, 
	tab VARCHAR(320) NOT NULL, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT pk_open_editors PRIMARY KEY (template_key, email, tab), 
	CONSTRAINT fk_open_editors_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
CREATE TABLE opt_out_exemptions (
	address_hash VARCHAR(320) NOT NULL, 
	category VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_opt_out_exemptions PRIMARY KEY (address_hash, category, channel, recipient_id), 
	CONSTRAINT fk_opt_out_exemptions_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
CREATE TABLE past_pauses (
	id INTEGER NOT NULL, 
	scope VARCHAR(320) NOT NULL, 
	actor TEXT NOT NULL, 
	note TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	ended_at DATETIME NOT NULL, 
	ended_by TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	CONSTRAINT pk_past_pauses PRIMARY KEY (id)
);
CREATE TABLE pauses (
	scope VARCHAR(320) NOT NULL, 
	actor TEXT NOT NULL, 
	note TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_pauses PRIMARY KEY (scope)
);
INSERT INTO "pauses" VALUES('channel:sms','key tests','','2026-12-31 13:01:54.705842');
CREATE TABLE policies (
	name VARCHAR(320) NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (name)
);
INSERT INTO "policies" VALUES('caps','{"email":[{"count":10,"per":"1h"}]}');
INSERT INTO "policies" VALUES('categories','{"opt_in":["beta"],"hidden":[]}');
CREATE TABLE provider_tests (
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	id VARCHAR(320) NOT NULL, 
	actor TEXT NOT NULL, 
	sent_to TEXT NOT NULL, 
	sent_at DATETIME NOT NULL, 
	outcome TEXT, 
	detail TEXT NOT NULL, 
	provider_key VARCHAR(320), 
	receipts JSON NOT NULL, 
	CONSTRAINT pk_provider_tests PRIMARY KEY (channel, provider)
);
CREATE TABLE publish_requests (
	template_key VARCHAR(320) NOT NULL, 
	source VARCHAR(320) NOT NULL, 
	revision INTEGER NOT NULL, 
	asked_at DATETIME NOT NULL, 
	asked_by TEXT NOT NULL, 
	note TEXT NOT NULL, 
	declined_by TEXT, 
	answer TEXT, 
	CONSTRAINT pk_publish_requests PRIMARY KEY (template_key, source), 
	CONSTRAINT fk_publish_requests_template_key FOREIGN KEY(template_key) REFERENCES templates ("key") ON DELETE CASCADE
);
CREATE TABLE reached_goals (
	recipient_id VARCHAR(320) NOT NULL, 
	goal VARCHAR(320) NOT NULL, 
	reached_at DATETIME NOT NULL, 
	counted_until DATETIME, 
	CONSTRAINT pk_reached_goals PRIMARY KEY (recipient_id, goal), 
	CONSTRAINT fk_reached_goals_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "reached_goals" VALUES('eva','paid','2026-12-31 13:02:43.379685','2026-12-31 13:02:43.379685');
CREATE TABLE receipts (
	id VARCHAR(320) NOT NULL, 
	message_id VARCHAR(320), 
	provider VARCHAR(320) NOT NULL, 
	kind TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	received_at DATETIME NOT NULL, link TEXT, template_key VARCHAR(320), 
	CONSTRAINT pk_receipts PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('f2b9db103c21473ac052cb640b764553','msg_0phur87q1rbeki1iubu25itf6ke5t5f3','capture','hard_bounce','550 5.1.1 No such user','2026-12-31 13:02:02.131286','2026-12-31 13:02:02.193613',NULL,NULL);
CREATE TABLE recipient_aliases (
	id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	handle VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_recipient_aliases PRIMARY KEY (id), 
	CONSTRAINT uq_recipient_aliases_handle UNIQUE (handle), 
	CONSTRAINT fk_recipient_aliases_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "recipient_aliases" VALUES('jan@example.org','jan','358f87f7d172b12a90054747');
CREATE TABLE recipient_changes (
	id INTEGER NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	at DATETIME NOT NULL, 
	field TEXT NOT NULL, 
	change JSON NOT NULL, 
	former_key VARCHAR(320), 
	actor TEXT NOT NULL, 
	way TEXT NOT NULL, 
	note TEXT NOT NULL, message_id VARCHAR(320), template_key VARCHAR(320), 
	CONSTRAINT pk_recipient_changes PRIMARY KEY (id), 
	CONSTRAINT fk_recipient_changes_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "recipient_changes" VALUES(1,'eva','2026-12-31 13:01:54.346946','preferences','{"old":{},"new":{"choices":{"order":{"sms":false}}}}',NULL,'key tests','api','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(2,'jan','2026-12-31 13:02:53.812112','preferences','{"old":{},"new":{"muted":{"post-7":true},"digests":{"news":"weekly"}}}',NULL,'key tests','api','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(3,'jan','2026-12-31 13:03:03.921764','merge','{"old":"jan@example.org","new":"jan"}',NULL,'key tests','merge','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(4,'jan','2026-12-31 13:03:03.921764','email','{"old":"jan@example.org","new":"jan@example.com"}','jan@example.org','key tests','merge','',NULL,NULL);
CREATE TABLE recipients (
	id VARCHAR(320) NOT NULL, 
	id_key VARCHAR(320), 
	handle VARCHAR(320) NOT NULL, 
	email TEXT, 
	email_key VARCHAR(320), 
	phone TEXT, 
	phone_key VARCHAR(320), 
	name TEXT, 
	name_key VARCHAR(320), 
	surname_key VARCHAR(320), 
	locale TEXT, 
	timezone TEXT, 
	attributes JSON NOT NULL, 
	preferences JSON NOT NULL, 
	created_at DATETIME NOT NULL, rejudge_since DATETIME, 
	CONSTRAINT pk_recipients PRIMARY KEY (id), 
	CONSTRAINT uq_recipients_handle UNIQUE (handle)
);
INSERT INTO "recipients" VALUES('eva',NULL,'23bd995080199aec3fd629ba','eva@example.com','eva@example.com','+420601123456','+420601123456','Eva Nováková','eva novakova','novakova eva','cs',NULL,'{}','{"choices":{"order":{"sms":false}}}','2026-12-31 13:01:53.731458',NULL);
INSERT INTO "recipients" VALUES('gone',NULL,'f411f55fa16d33ded4820856','bounce@capture.test','bounce@capture.test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}','{}','2026-12-31 13:01:53.731458',NULL);
INSERT INTO "recipients" VALUES('jan',NULL,'a85b59e59ac9a54663a5f57d','jan@example.com','jan@example.com',NULL,NULL,'Jan','jan',NULL,NULL,NULL,'{"plan":"team"}','{"muted":{"post-7":true},"digests":{"news":"weekly"}}','2026-12-31 13:02:28.074983',NULL);
CREATE TABLE recovery_codes (
	staff_id VARCHAR(320) NOT NULL, 
	code_hash VARCHAR(320) NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_recovery_codes PRIMARY KEY (staff_id, code_hash), 
	CONSTRAINT fk_recovery_codes_staff_id FOREIGN KEY(staff_id) REFERENCES staff (id)
);
CREATE TABLE refused_addresses (
	call_id BIGINT NOT NULL, 
	address_hash VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_refused_addresses PRIMARY KEY (call_id, address_hash), 
	CONSTRAINT fk_refused_addresses_call_id FOREIGN KEY(call_id) REFERENCES refused_calls (id) ON DELETE CASCADE
);
INSERT INTO "refused_addresses" VALUES(1,'b82dbe5433cfaeb5238ada81eadf911798ab04ba8ed69e004ec907826efa758e');
CREATE TABLE refused_calls (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	error TEXT NOT NULL, 
	CONSTRAINT pk_refused_calls PRIMARY KEY (id)
);
INSERT INTO "refused_calls" VALUES(1,'2026-12-31 13:03:15.349212','key tests','no-such','template: no template ''no-such'' is published');
CREATE TABLE refused_recipients (
	call_id BIGINT NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_refused_recipients PRIMARY KEY (call_id, recipient_id), 
	CONSTRAINT fk_refused_recipients_call_id FOREIGN KEY(call_id) REFERENCES refused_calls (id) ON DELETE CASCADE
);
INSERT INTO "refused_recipients" VALUES(1,'jan');
CREATE TABLE rollup_deltas (
	id INTEGER NOT NULL, 
	bucket DATETIME NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, brand VARCHAR(320) DEFAULT 'default' NOT NULL, version INTEGER, cohort VARCHAR(320), 
	CONSTRAINT pk_rollup_deltas PRIMARY KEY (id)
);
CREATE TABLE "rollups" (
	bucket DATETIME NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	brand VARCHAR(320) DEFAULT 'default' NOT NULL, 
	CONSTRAINT pk_rollups PRIMARY KEY (bucket, template_key, channel, provider, measure, brand)
);
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','email','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','inapp','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','push','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','sms','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','email','capture','bounced:hard_bounce',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','email','capture','latency:5',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','inapp','inbox','delivered',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','inapp','inbox','latency:5',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','push','','skipped:no_address',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','push','capture','latency:5',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','push','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','sms','','skipped:no_address',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','order','sms','','skipped:opted_out',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','code','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','code','email','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','code','email','capture','latency:3',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','code','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','code','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','','','events',3,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','','created',5,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','','digested',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','capture','latency:2',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','comments','email','','waiting:digest',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','','','events',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','email','','created',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','email','capture','latency:4',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','email','capture','sent',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','email','capture','tracks_clicks',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','invoice','email','capture','tracks_opens',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','','','entered',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','','','events',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','email','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','','','step:first:welcome:email:sent:',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','email','capture','latency:3',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','email','capture','sent',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','','','reached_goal',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','','','step:first:welcome:email:converted:',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','welcome','email','capture','converted',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','offer','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','offer','email','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','offer','email','capture','latency:4',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','offer','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','offer','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','','','events',3,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','','created',4,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','','waiting:digest',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','capture','latency:3',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','capture','sent',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','news','email','capture','latency:4',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','alert','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','alert','chat','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','alert','chat','capture','latency:4',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:00:00.000000','alert','chat','capture','sent',1,'default');
CREATE TABLE sealed_values (
	ticket_hash VARCHAR(320) NOT NULL, 
	ciphertext TEXT, 
	ends_at DATETIME NOT NULL, 
	CONSTRAINT pk_sealed_values PRIMARY KEY (ticket_hash)
);
CREATE TABLE shared_parts (
	kind VARCHAR(320) NOT NULL, 
	"key" VARCHAR(320) NOT NULL, 
	value JSON NOT NULL, 
	edited_at DATETIME NOT NULL, 
	edited_by TEXT NOT NULL, 
	CONSTRAINT pk_shared_parts PRIMARY KEY (kind, "key")
);
INSERT INTO "shared_parts" VALUES('block','signature','{"key":"signature","name":"Signature","source_locale":"en","content":{"en":"<p><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\">Yours</p>"}}','2026-12-31 13:02:25.480196','tests');
ANALYZE "sqlite_master";
INSERT INTO "sqlite_stat1" VALUES('messages','ix_messages_status_dated_at','1000000 20000 1');
INSERT INTO "sqlite_stat1" VALUES('messages','ix_messages_template_key_dated_at','1000000 20000 1');
CREATE TABLE staff (
	id VARCHAR(320) NOT NULL, 
	email VARCHAR(320) NOT NULL, 
	password_hash TEXT, 
	roles JSON NOT NULL, 
	active BOOLEAN NOT NULL, 
	timezone TEXT, 
	login_token VARCHAR(320) NOT NULL, 
	created_at DATETIME NOT NULL, 
	last_login_at DATETIME, 
	sso_subject VARCHAR(320), 
	totp_secret TEXT, 
	totp_step INTEGER, 
	CONSTRAINT pk_staff PRIMARY KEY (id), 
	CONSTRAINT uq_staff_email UNIQUE (email), 
	CONSTRAINT uq_staff_login_token UNIQUE (login_token)
);
INSERT INTO "staff" VALUES('staff_0phur8imgnbr6ooordu1njouv7sf58qh','admin@example.com','$argon2id$v=19$m=65536,t=3,p=4$PO6YYeazOq90zVdG8Bre1w$C3y6ao5I+PkKRut9VcOUAG5uS0FCY9doTgnke6UKKiM','["admin"]',1,NULL,'7db314f72cb98c86905a577aec45d8c01eade467e6cfd4e3','2026-12-31 13:02:22.242355',NULL,NULL,NULL,NULL);
CREATE TABLE staff_destinations (
	staff_id VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	id VARCHAR(320) NOT NULL, 
	address TEXT NOT NULL, 
	label TEXT NOT NULL, 
	device_kind TEXT, 
	device JSON, 
	code_hash TEXT, 
	code_sent_at DATETIME NOT NULL, 
	guesses INTEGER NOT NULL, 
	CONSTRAINT pk_staff_destinations PRIMARY KEY (staff_id, channel), 
	CONSTRAINT fk_staff_destinations_staff_id FOREIGN KEY(staff_id) REFERENCES staff (id), 
	CONSTRAINT uq_staff_destinations_id UNIQUE (id)
);
CREATE TABLE staff_sessions (
	token_hash VARCHAR(320) NOT NULL, 
	login_token VARCHAR(320) NOT NULL, 
	ends_at DATETIME NOT NULL, 
	CONSTRAINT pk_staff_sessions PRIMARY KEY (token_hash)
);
INSERT INTO "staff_sessions" VALUES('ba63670ad97c544cf8dcd818cb98d8a5df9b30ad1c127297f90b1583f0550475','7db314f72cb98c86905a577aec45d8c01eade467e6cfd4e3','2027-01-30 13:02:22.420396');
CREATE TABLE suppressions (
	id INTEGER NOT NULL, 
	address_hash VARCHAR(320) NOT NULL, 
	address VARCHAR(320), 
	reason TEXT NOT NULL, 
	note TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	message_id VARCHAR(320), 
	created_at DATETIME NOT NULL, 
	active BOOLEAN NOT NULL, 
	lifted_at DATETIME, 
	CONSTRAINT pk_suppressions PRIMARY KEY (id)
);
INSERT INTO "suppressions" VALUES(1,'be9be33d277912d9777cc48040c9049ee8c4672144a48998e233d27a98737d01','bounce@capture.test','hard_bounce','550 5.1.1 No such user','capture','msg_0phur87q1rbeki1iubu25itf6ke5t5f3','2026-12-31 13:02:02.131286',1,NULL);
INSERT INTO "suppressions" VALUES(2,'be9be33d277912d9777cc48040c9049ee8c4672144a48998e233d27a98737d01','bounce@capture.test','manual','Asked by phone','key tests',NULL,'2026-12-31 13:03:14.793832',1,NULL);
CREATE TABLE tasks (
	id VARCHAR(320) NOT NULL, 
	kind VARCHAR(320) NOT NULL, 
	status VARCHAR(320) NOT NULL, 
	state JSON NOT NULL, 
	progress BIGINT NOT NULL, 
	total BIGINT, 
	error TEXT, 
	actor TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT pk_tasks PRIMARY KEY (id)
);
CREATE TABLE templates (
	"key" VARCHAR(320) NOT NULL, 
	draft JSON NOT NULL, 
	revision INTEGER NOT NULL, 
	edited_at DATETIME NOT NULL, 
	edited_by TEXT NOT NULL, 
	live_version INTEGER, 
	secret_fields JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	archived_at DATETIME, upgrade_problem TEXT, split JSON, 
	CONSTRAINT pk_templates PRIMARY KEY ("key")
);
INSERT INTO "templates" VALUES('order','{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}',1,'2026-12-31 13:01:50.497347','key tests',1,'[]','2026-12-31 13:01:50.497347',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('code','{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}',1,'2026-12-31 13:01:52.496388','key tests',1,'["code"]','2026-12-31 13:01:52.496388',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('comments','{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:01:52.977794','key tests',1,'[]','2026-12-31 13:01:52.977794',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('invoice','{"tracking":{"opens":true,"clicks":true},"content":{"en":{"email":{"subject":"Invoice","body":"<p><a href=\"https://example.com/paid\">{{ brand.name }}</a></p>{{ block(\"signature\") }}","format":"rich"}}}}',1,'2026-12-31 13:02:26.699604','key tests',1,'[]','2026-12-31 13:02:26.699604',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('tips','{"content":{"en":{"email":{"subject":"Tips","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:02:34.273672','key tests',1,'[]','2026-12-31 13:02:34.273672',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('welcome','{"follow_ups":[{"template":"tips","after":"2h","unless":"clicked"}],"goal":"paid","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:02:34.994359','key tests',1,'[]','2026-12-31 13:02:34.994359',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('offer','{"content":{"en":{"email":{"subject":"New","body":"<p>Hello</p>"}}}}',2,'2026-12-31 13:02:45.711371','key tests',1,'[]','2026-12-31 13:02:44.851564',NULL,NULL,'{"template_key":"offer","number":2,"share":50,"new_version":2,"broadcast":null,"wait":null}');
INSERT INTO "templates" VALUES('news','{"category":"news","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:02:53.126327','key tests',1,'[]','2026-12-31 13:02:53.126327',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('alert','{"content":{"en":{"chat":{"body":"A new order"}}}}',1,'2026-12-31 13:03:15.579453','key tests',1,'[]','2026-12-31 13:03:15.579453',NULL,NULL,NULL);
CREATE TABLE topic_members (
	topic_key VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_topic_members PRIMARY KEY (topic_key, recipient_id), 
	CONSTRAINT fk_topic_members_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE, 
	CONSTRAINT fk_topic_members_topic_key FOREIGN KEY(topic_key) REFERENCES topics ("key") ON DELETE CASCADE
);
INSERT INTO "topic_members" VALUES('all','eva');
INSERT INTO "topic_members" VALUES('all','gone');
CREATE TABLE topics (
	"key" VARCHAR(320) NOT NULL, 
	name TEXT, 
	created_at DATETIME NOT NULL, condition JSON, 
	CONSTRAINT pk_topics PRIMARY KEY ("key")
);
INSERT INTO "topics" VALUES('all',NULL,'2026-12-31 13:01:53.895705',NULL);
INSERT INTO "topics" VALUES('teams','Teams','2026-12-31 13:02:47.318301','[{"field":"recipient.attributes.plan","op":"is","value":"team"}]');
CREATE TABLE translation_sources (
	template_key VARCHAR(320) NOT NULL, 
	locale VARCHAR(320) NOT NULL, 
	unit VARCHAR(320) NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_translation_sources PRIMARY KEY (template_key, locale, unit), 
	CONSTRAINT fk_translation_sources_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
CREATE TABLE version_rollups (
	template_key VARCHAR(320) NOT NULL, 
	version INTEGER NOT NULL, 
	bucket DATETIME NOT NULL, 
	cohort VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	brand VARCHAR(320) DEFAULT 'default' NOT NULL, 
	count BIGINT NOT NULL, 
	CONSTRAINT pk_version_rollups PRIMARY KEY (template_key, version, bucket, cohort, channel, provider, measure, brand)
);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:00:00.000000','all','email','capture','bounced:hard_bounce','default',1);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:00:00.000000','all','inapp','inbox','delivered','default',2);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:00:00.000000','all','push','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('code',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('code',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('comments',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('comments',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','run',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_clicks','run',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','run',1);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','default',2);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:00:00.000000','all','email','capture','converted','default',1);
INSERT INTO "version_rollups" VALUES('offer',1,'2026-12-31 13:00:00.000000','2:old','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('offer',1,'2026-12-31 13:00:00.000000','2:old','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('news',1,'2026-12-31 13:00:00.000000','all','email','capture','sent','default',2);
INSERT INTO "version_rollups" VALUES('news',1,'2026-12-31 13:00:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('alert',1,'2026-12-31 13:00:00.000000','all','chat','capture','sent','default',1);
CREATE TABLE versions (
	template_key VARCHAR(320) NOT NULL, 
	number INTEGER NOT NULL, 
	document JSON NOT NULL, 
	compiled JSON NOT NULL, 
	published_at DATETIME NOT NULL, 
	published_by TEXT NOT NULL, 
	note TEXT NOT NULL, counted_since DATETIME, 
	CONSTRAINT pk_versions PRIMARY KEY (template_key, number), 
	CONSTRAINT fk_versions_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
INSERT INTO "versions" VALUES('order',1,'{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}','{"parts":{"inapp":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"push":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}},"cs":{"fields":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","html":"<!doctype html>\n<html lang=\"{{\n mail.language }}\" dir=\"{{\n mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{\n brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{\n brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{\n mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{\n mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{\n brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {%\n if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{\n brand.logo_url }}\" alt=\"{{\n brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {%\n elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{\n brand.link_colour }};font-size:18px;font-weight:700\">{{\n (brand.name) | nl2br }}</p>\n    {%\n endif %}\n    <p style=\"margin:0 0 16px\">{{\n (data.n | number) | nl2br }}</p>\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{\n brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {%\n if brand.footer %}<p style=\"margin:0 0 8px\">{{\n (brand.footer) | nl2br }}</p>{%\n endif %}\n    {%\n if brand.postal_address %}<p style=\"margin:0 0 8px\">{{\n (brand.postal_address) | nl2br }}</p>{%\n endif %}\n    {%\n if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{\n unsubscribe_url }}\" style=\"color:inherit\">{{\n (t(\"layout.unsubscribe\")) | nl2br }}</a> ·\n      <a href=\"{{\n preferences_url }}\" style=\"color:inherit\">{{\n (t(\"layout.preferences\")) | nl2br }}</a>\n    </p>\n    {%\n endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n","derived_text":"{% if brand.logo_url %}\n\n{{ brand.name }}\n\n{% elif brand.name %}\n\n{{ brand.name }}\n\n{% endif %}\n\n{{ data.n | number }}\n\n{% if brand.footer %}\n\n{{ brand.footer }}\n\n{% endif %} {% if brand.postal_address %}\n\n{{ brand.postal_address }}\n\n{% endif %} {% if not mail.mandatory %}\n\n{{ t(\"layout.unsubscribe\") }} ({{ unsubscribe_url }}) · {{ t(\"layout.preferences\") }} ({{ preferences_url }})\n\n{% endif %}"},"origins":{"body":{"3":[2,"layout default"],"4":[2,"layout default"],"14":[11,"layout default"],"16":[12,"layout default"],"20":[15,"layout default"],"23":[17,"layout default"],"25":[18,"layout default"],"27":[19,"layout default"],"29":[20,"layout default"],"30":[20,"layout default"],"32":[21,"layout default"],"34":[22,"layout default"],"35":[22,"layout default"],"37":[23,"layout default"],"39":[1,""],"42":[26,"layout default"],"44":[27,"layout default"],"45":[27,"layout default"],"46":[27,"layout default"],"48":[28,"layout default"],"49":[28,"layout default"],"50":[28,"layout default"],"52":[29,"layout default"],"55":[31,"layout default"],"56":[31,"layout default"],"58":[32,"layout default"],"59":[32,"layout default"],"62":[34,"layout default"]}}}},"sms":{"en":{"fields":{"body":"{{ data.n }}"},"origins":{}}}},"needs":[["n"]],"shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"cs":{"other":"Odhlásit odběr"},"sk":{"other":"Odhlásiť odber"},"de":{"other":"Abbestellen"},"pl":{"other":"Wypisz się"},"fr":{"other":"Se désabonner"},"es":{"other":"Darse de baja"},"it":{"other":"Annulla l’iscrizione"},"pt":{"other":"Cancelar subscrição"},"nl":{"other":"Afmelden"},"uk":{"other":"Відписатися"},"ar":{"other":"إلغاء الاشتراك"},"he":{"other":"ביטול הרשמה"}}},"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"cs":{"other":"Nastavení oznámení"},"sk":{"other":"Nastavenia oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"pl":{"other":"Ustawienia powiadomień"},"fr":{"other":"Paramètres des notifications"},"es":{"other":"Ajustes de notificaciones"},"it":{"other":"Impostazioni delle notifiche"},"pt":{"other":"Preferências de notificação"},"nl":{"other":"Meldingsinstellingen"},"uk":{"other":"Налаштування сповіщень"},"ar":{"other":"إعدادات الإشعارات"},"he":{"other":"הגדרות התראות"}}}},"blocks":{}},"revision":2}','2026-12-31 13:01:52.265412','key tests','',NULL);
INSERT INTO "versions" VALUES('code',1,'{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"{{ data.code }}","derived_text":"{{ data.code }}"},"origins":{}}}},"needs":[["code"]],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:01:52.802976','key tests','',NULL);
INSERT INTO "versions" VALUES('comments',1,'{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:01:53.583290','key tests','',NULL);
INSERT INTO "versions" VALUES('invoice',1,'{"tracking":{"opens":true,"clicks":true},"content":{"en":{"email":{"subject":"Invoice","body":"<p><a href=\"https://example.com/paid\">{{ brand.name }}</a></p>{{ block(\"signature\") }}","format":"rich"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Invoice","html":"<!doctype html>\n<html lang=\"{{\n mail.language }}\" dir=\"{{\n mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{\n brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{\n brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{\n mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{\n mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{\n brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {%\n if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{\n brand.logo_url }}\" alt=\"{{\n brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {%\n elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{\n brand.link_colour }};font-size:18px;font-weight:700\">{{\n (brand.name) | nl2br }}</p>\n    {%\n endif %}\n    <p style=\"margin:0 0 16px\"><a href=\"https://example.com/paid\" style=\"color:{{\n _brand_colours.link_colour }}\">{{\n (brand.name) | nl2br }}</a></p><p style=\"margin:0 0 16px\"><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\" style=\"max-width:100%;height:auto;border:0\">Yours</p>\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{\n brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {%\n if brand.footer %}<p style=\"margin:0 0 8px\">{{\n (brand.footer) | nl2br }}</p>{%\n endif %}\n    {%\n if brand.postal_address %}<p style=\"margin:0 0 8px\">{{\n (brand.postal_address) | nl2br }}</p>{%\n endif %}\n    {%\n if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{\n unsubscribe_url }}\" style=\"color:inherit\">{{\n (t(\"layout.unsubscribe\")) | nl2br }}</a> ·\n      <a href=\"{{\n preferences_url }}\" style=\"color:inherit\">{{\n (t(\"layout.preferences\")) | nl2br }}</a>\n    </p>\n    {%\n endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n","derived_text":"{% if brand.logo_url %}\n\n{{ brand.name }}\n\n{% elif brand.name %}\n\n{{ brand.name }}\n\n{% endif %}\n\n{{ brand.name }} (https://example.com/paid)\n\nLogo Yours\n\n{% if brand.footer %}\n\n{{ brand.footer }}\n\n{% endif %} {% if brand.postal_address %}\n\n{{ brand.postal_address }}\n\n{% endif %} {% if not mail.mandatory %}\n\n{{ t(\"layout.unsubscribe\") }} ({{ unsubscribe_url }}) · {{ t(\"layout.preferences\") }} ({{ preferences_url }})\n\n{% endif %}"},"origins":{"body":{"3":[2,"layout default"],"4":[2,"layout default"],"14":[11,"layout default"],"16":[12,"layout default"],"20":[15,"layout default"],"23":[17,"layout default"],"25":[18,"layout default"],"27":[19,"layout default"],"29":[20,"layout default"],"30":[20,"layout default"],"32":[21,"layout default"],"34":[22,"layout default"],"35":[22,"layout default"],"37":[23,"layout default"],"39":[1,""],"40":[1,""],"43":[26,"layout default"],"45":[27,"layout default"],"46":[27,"layout default"],"47":[27,"layout default"],"49":[28,"layout default"],"50":[28,"layout default"],"51":[28,"layout default"],"53":[29,"layout default"],"56":[31,"layout default"],"57":[31,"layout default"],"59":[32,"layout default"],"60":[32,"layout default"],"63":[34,"layout default"]}}}}},"needs":[],"shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"cs":{"other":"Odhlásit odběr"},"sk":{"other":"Odhlásiť odber"},"de":{"other":"Abbestellen"},"pl":{"other":"Wypisz się"},"fr":{"other":"Se désabonner"},"es":{"other":"Darse de baja"},"it":{"other":"Annulla l’iscrizione"},"pt":{"other":"Cancelar subscrição"},"nl":{"other":"Afmelden"},"uk":{"other":"Відписатися"},"ar":{"other":"إلغاء الاشتراك"},"he":{"other":"ביטול הרשמה"}}},"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"cs":{"other":"Nastavení oznámení"},"sk":{"other":"Nastavenia oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"pl":{"other":"Ustawienia powiadomień"},"fr":{"other":"Paramètres des notifications"},"es":{"other":"Ajustes de notificaciones"},"it":{"other":"Impostazioni delle notifiche"},"pt":{"other":"Preferências de notificação"},"nl":{"other":"Meldingsinstellingen"},"uk":{"other":"Налаштування сповіщень"},"ar":{"other":"إعدادات الإشعارات"},"he":{"other":"הגדרות התראות"}}}},"blocks":{"signature":{"key":"signature","name":"Signature","source_locale":"en","content":{"en":"<p><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\">Yours</p>"}}}},"revision":2}','2026-12-31 13:02:27.627451','key tests','',NULL);
INSERT INTO "versions" VALUES('tips',1,'{"content":{"en":{"email":{"subject":"Tips","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Tips","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:02:34.894375','key tests','',NULL);
INSERT INTO "versions" VALUES('welcome',1,'{"follow_ups":[{"template":"tips","after":"2h","unless":"clicked"}],"goal":"paid","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:02:36.323528','key tests','',NULL);
INSERT INTO "versions" VALUES('offer',1,'{"content":{"en":{"email":{"subject":"Old","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Old","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:02:45.557588','key tests','',NULL);
INSERT INTO "versions" VALUES('offer',2,'{"content":{"en":{"email":{"subject":"New","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"New","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:02:46.842603','key tests','',NULL);
INSERT INTO "versions" VALUES('news',1,'{"category":"news","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:02:53.519624','key tests','',NULL);
INSERT INTO "versions" VALUES('alert',1,'{"content":{"en":{"chat":{"body":"A new order"}}}}','{"parts":{"chat":{"en":{"fields":{"body":"A new order"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:03:16.429896','key tests','',NULL);
CREATE TABLE watches (
	name VARCHAR(320) NOT NULL, 
	ran_at DATETIME NOT NULL, 
	error TEXT, 
	memory JSON NOT NULL, 
	CONSTRAINT pk_watches PRIMARY KEY (name)
);
CREATE TABLE webhook_attempts (
	id INTEGER NOT NULL, 
	webhook_key VARCHAR(320) NOT NULL, 
	change_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	milliseconds INTEGER NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	status INTEGER, 
	answer TEXT NOT NULL, 
	CONSTRAINT pk_webhook_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_attempts_webhook_key FOREIGN KEY(webhook_key) REFERENCES webhooks ("key") ON DELETE CASCADE
);
INSERT INTO "webhook_attempts" VALUES(7,'app','chg_b47f67884156e4acc3bb0000','message.sent',1,'2026-12-31 13:02:03.953536',57,1,204,'');
INSERT INTO "webhook_attempts" VALUES(8,'app','chg_b47f67884156e4acc3bb0001','message.sent',1,'2026-12-31 13:02:03.972301',57,1,204,'');
INSERT INTO "webhook_attempts" VALUES(9,'app','chg_4815bbb16c24179a4b950000','message.skipped',1,'2026-12-31 13:02:04.009310',22,1,204,'');
INSERT INTO "webhook_attempts" VALUES(10,'app','chg_8945304284a0be56db320000','suppression.added',1,'2026-12-31 13:02:04.006417',34,1,204,'');
INSERT INTO "webhook_attempts" VALUES(11,'app','chg_4815bbb16c24179a4b950001','message.skipped',1,'2026-12-31 13:02:04.011054',30,1,204,'');
INSERT INTO "webhook_attempts" VALUES(12,'app','chg_82314357740c5f72a4e80001','message.delivered',1,'2026-12-31 13:02:04.029016',12,1,204,'');
INSERT INTO "webhook_attempts" VALUES(13,'app','chg_82314357740c5f72a4e80000','message.delivered',1,'2026-12-31 13:02:04.021872',19,1,204,'');
INSERT INTO "webhook_attempts" VALUES(14,'app','chg_58f04a7390fac22728e60000','message.bounced',1,'2026-12-31 13:02:03.997342',37,0,500,'');
INSERT INTO "webhook_attempts" VALUES(15,'app','chg_8a27dd6b985ddf569d770000','message.sent',1,'2026-12-31 13:02:07.191525',25,1,204,'');
INSERT INTO "webhook_attempts" VALUES(16,'app','chg_900a97bb28660d1e9d800000','message.sent',1,'2026-12-31 13:02:18.817252',40,1,204,'');
INSERT INTO "webhook_attempts" VALUES(17,'app','chg_58f04a7390fac22728e60000','message.bounced',2,'2026-12-31 13:02:18.824562',44,0,500,'');
INSERT INTO "webhook_attempts" VALUES(18,'app','chg_35abf3b5709dd55ccfd90000','template.published',1,'2026-12-31 13:02:29.293918',61,1,204,'');
INSERT INTO "webhook_attempts" VALUES(19,'app','chg_f859ff5ca4ee317f1e070000','message.sent',1,'2026-12-31 13:02:32.822751',43,1,204,'');
INSERT INTO "webhook_attempts" VALUES(20,'app','chg_f6d8af45d0a4736028b40000','template.published',1,'2026-12-31 13:02:38.104502',38,1,204,'');
INSERT INTO "webhook_attempts" VALUES(21,'app','chg_e03a7673e341a254b0b30000','template.published',1,'2026-12-31 13:02:38.120658',61,1,204,'');
INSERT INTO "webhook_attempts" VALUES(22,'app','chg_7da3626b0c84ca25a5270000','message.sent',1,'2026-12-31 13:02:39.360373',44,1,204,'');
INSERT INTO "webhook_attempts" VALUES(23,'app','chg_c69eb8d25cfc25a50e3d0000','message.sent',1,'2026-12-31 13:02:42.210696',95,1,204,'');
INSERT INTO "webhook_attempts" VALUES(24,'app','chg_48a756188496c65de57f0000','template.published',1,'2026-12-31 13:02:49.615115',78,1,204,'');
INSERT INTO "webhook_attempts" VALUES(25,'app','chg_23fb9bc8620b12f7d57b0000','message.sent',1,'2026-12-31 13:02:52.210848',58,1,204,'');
INSERT INTO "webhook_attempts" VALUES(26,'app','chg_afcb9116539191ff11fa0000','template.published',1,'2026-12-31 13:02:55.449810',78,1,204,'');
INSERT INTO "webhook_attempts" VALUES(27,'app','chg_6286ac364ce8a980909b0000','preferences.changed',1,'2026-12-31 13:02:55.467937',71,1,204,'');
INSERT INTO "webhook_attempts" VALUES(28,'app','chg_fcb9a7e94149d864e2a30000','message.sent',1,'2026-12-31 13:03:00.128403',124,1,204,'');
INSERT INTO "webhook_attempts" VALUES(29,'app','chg_f65402f69af3ce51dd3d0000','message.sent',1,'2026-12-31 13:03:07.919093',102,1,204,'');
INSERT INTO "webhook_attempts" VALUES(30,'app','chg_19330bcb0672c5ed3f280000','preferences.changed',1,'2026-12-31 13:03:18.536877',62,1,204,'');
INSERT INTO "webhook_attempts" VALUES(31,'app','chg_fb7c8a6e8aa9748f58130000','suppression.added',1,'2026-12-31 13:03:18.548947',111,1,204,'');
INSERT INTO "webhook_attempts" VALUES(32,'app','chg_ef3c390da89c789ef87f0000','template.published',1,'2026-12-31 13:03:18.583675',81,1,204,'');
INSERT INTO "webhook_attempts" VALUES(33,'app','chg_271423786bb4be5d3fdb0000','message.sent',1,'2026-12-31 13:03:20.139166',36,1,204,'');
INSERT INTO "webhook_attempts" VALUES(34,'app','chg_58f04a7390fac22728e60000','message.bounced',3,'2026-12-31 13:03:20.144874',132,0,500,'');
CREATE TABLE webhook_retries (
	webhook_key VARCHAR(320) NOT NULL, 
	position BIGINT NOT NULL, 
	attempts INTEGER NOT NULL, 
	first_failed_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	CONSTRAINT pk_webhook_retries PRIMARY KEY (webhook_key, position), 
	CONSTRAINT fk_webhook_retries_webhook_key FOREIGN KEY(webhook_key) REFERENCES webhooks ("key") ON DELETE CASCADE
);
INSERT INTO "webhook_retries" VALUES('app',9,3,'2026-12-31 13:02:03.997342','2026-12-31 13:08:20.435538');
CREATE TABLE webhooks (
	"key" VARCHAR(320) NOT NULL, 
	url TEXT NOT NULL, 
	types JSON, 
	created_at DATETIME NOT NULL, 
	revision INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	former_secret TEXT, 
	former_secret_until DATETIME, 
	position BIGINT NOT NULL, 
	missed_at DATETIME, 
	off_at DATETIME, 
	off_reason TEXT, 
	accepted_at DATETIME, 
	failures INTEGER NOT NULL, 
	failing_since DATETIME, 
	problem TEXT, 
	resting_until DATETIME, 
	lease TEXT, 
	lease_until DATETIME, 
	CONSTRAINT pk_webhooks PRIMARY KEY ("key")
);
INSERT INTO "webhooks" VALUES('app','http://127.0.0.1:35591',NULL,'2026-12-31 13:01:50.301903',0,'gAAAAABrNlI-TEf3Ko_OximohlyyocIoUaOGJT8VwOPI4TwdfrUh4DJAo786w6Jdhp-vHihJcMbHfha5iShRpGY0PlpJQJ1KAAuLeqJ0_x8rtCnN3EWQcSWeB_qP7beSgw_80SGJWDL9JL4YxrCvSy-mS5WTHSbhYQ==',NULL,NULL,32,NULL,NULL,NULL,'2026-12-31 13:03:20.176521',1,'2026-12-31 13:03:20.338464','It answered 500.',NULL,NULL,NULL);
CREATE TABLE workers (
	id VARCHAR(320) NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (id)
);
CREATE INDEX ix_alerts_fired_at ON alerts (fired_at);
CREATE UNIQUE INDEX ix_alerts_firing ON alerts (kind, subject) WHERE resolved_at IS NULL;
CREATE INDEX ix_audit_entries_actor_id ON audit_entries (actor, id);
CREATE INDEX ix_audit_entries_subject_id ON audit_entries (subject, id);
CREATE INDEX ix_events_broadcasts ON events (id) WHERE broadcast;
CREATE INDEX ix_events_cancel_key ON events (cancel_key) WHERE cancel_key IS NOT NULL;
CREATE INDEX ix_events_pending ON events (priority, due_at) WHERE fanned_out_at IS NULL;
CREATE INDEX ix_events_template_key_id ON events (template_key, id);
CREATE INDEX ix_events_unwiped ON events (template_key, id) WHERE secrets_wiped_at IS NULL;
CREATE INDEX ix_login_attempts_at ON login_attempts (at);
CREATE INDEX ix_login_attempts_email_at ON login_attempts (email, at);
CREATE INDEX ix_login_attempts_source_at ON login_attempts (source, at);
CREATE INDEX ix_messages_address_key_dated_at ON messages (address_key, dated_at);
CREATE INDEX ix_messages_dated_at_id ON messages (dated_at, id);
CREATE INDEX ix_messages_digest_id ON messages (digest_id, id) WHERE digest_id IS NOT NULL;
CREATE UNIQUE INDEX ix_messages_digest_key ON messages (digest_key) WHERE digest_key IS NOT NULL;
CREATE INDEX ix_messages_event_id_id ON messages (event_id, id);
CREATE INDEX ix_messages_provider_key ON messages (provider_key) WHERE provider_key IS NOT NULL;
CREATE INDEX ix_messages_queued ON messages (channel, priority, due_at) WHERE status = 'waiting' AND NOT held;
CREATE INDEX ix_messages_recipient_id_dated_at ON messages (recipient_id, dated_at);
CREATE INDEX ix_messages_status_dated_at ON messages (status, dated_at);
CREATE INDEX ix_messages_template_key_dated_at ON messages (template_key, dated_at);
CREATE INDEX ix_past_pauses_ended_at ON past_pauses (ended_at);
CREATE INDEX ix_past_pauses_scope ON past_pauses (scope);
CREATE INDEX ix_receipts_message_id ON receipts (message_id);
CREATE INDEX ix_receipts_provider_received_at ON receipts (provider, received_at);
CREATE INDEX ix_recipients_created_at_id ON recipients (created_at, id);
CREATE INDEX ix_recipients_email_key ON recipients (email_key);
CREATE INDEX ix_recipients_id_key ON recipients (id_key) WHERE id_key IS NOT NULL;
CREATE INDEX ix_recipients_name_key ON recipients (name_key);
CREATE INDEX ix_recipients_phone_key ON recipients (phone_key);
CREATE INDEX ix_recipients_surname_key ON recipients (surname_key) WHERE surname_key IS NOT NULL;
CREATE INDEX ix_refused_calls_at ON refused_calls (at);
CREATE UNIQUE INDEX ix_staff_sso_subject ON staff (sso_subject);
CREATE INDEX ix_tasks_status ON tasks (status);
CREATE INDEX ix_topics_created_at ON topics (created_at);
CREATE INDEX ix_addressees_recipient_id ON addressees (recipient_id);
CREATE INDEX ix_alert_notices_alert_id ON alert_notices (alert_id);
CREATE INDEX ix_alert_notices_owed ON alert_notices (route, id) WHERE due_at IS NOT NULL;
CREATE INDEX ix_devices_recipient_id ON devices (recipient_id);
CREATE INDEX ix_event_references_event_id ON event_references (event_id);
CREATE INDEX ix_inbox_items_recipient_id_revision ON inbox_items (recipient_id, revision);
CREATE INDEX ix_inbox_items_unread ON inbox_items (recipient_id, revision) WHERE read_at IS NULL;
CREATE INDEX ix_recipient_changes_former_key ON recipient_changes (former_key);
CREATE INDEX ix_recipient_changes_recipient_id ON recipient_changes (recipient_id);
CREATE INDEX ix_refused_recipients_recipient_id ON refused_recipients (recipient_id);
CREATE INDEX ix_topic_members_recipient_id ON topic_members (recipient_id);
CREATE INDEX ix_suppressions_address ON suppressions (address);
CREATE INDEX ix_suppressions_address_hash ON suppressions (address_hash);
CREATE INDEX ix_suppressions_created_at_address_hash ON suppressions (created_at, address_hash);
CREATE INDEX ix_suppressions_message_id ON suppressions (message_id);
CREATE UNIQUE INDEX ix_suppressions_active ON suppressions (address_hash, reason) WHERE active;
CREATE INDEX ix_daily_domain_rollups_domain ON daily_domain_rollups (domain);
CREATE INDEX ix_opt_out_exemptions_recipient_id ON opt_out_exemptions (recipient_id);
CREATE INDEX ix_recipient_aliases_recipient_id ON recipient_aliases (recipient_id);
CREATE INDEX ix_recipients_rejudge_since ON recipients (rejudge_since) WHERE rejudge_since IS NOT NULL;
CREATE INDEX ix_staff_sessions_ends_at ON staff_sessions (ends_at);
CREATE INDEX ix_refused_addresses_address_hash ON refused_addresses (address_hash);
CREATE INDEX ix_sealed_values_ends_at ON sealed_values (ends_at);
CREATE INDEX ix_audit_entries_action_id ON audit_entries (action, id);
CREATE INDEX ix_earlier_drafts_template_key_id ON earlier_drafts (template_key, id);
CREATE INDEX ix_messages_complained ON messages (dated_at) WHERE complained_at IS NOT NULL;
CREATE INDEX ix_receipts_link ON receipts (template_key, at) WHERE link IS NOT NULL;
CREATE INDEX ix_attachment_uses_sha256 ON attachment_uses (sha256);
CREATE INDEX ix_images_listed_at_id ON images (listed_at, id);
CREATE INDEX ix_domain_rollups_domain ON domain_rollups (domain);
CREATE INDEX ix_experiments_due_at ON experiments (due_at);
CREATE INDEX ix_callback_tokens_expires_at ON callback_tokens (expires_at);
CREATE INDEX ix_reached_goals_goal ON reached_goals (goal);
CREATE INDEX ix_events_parent_id ON events (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ix_events_pending_topic ON events (topic_key) WHERE fanned_out_at IS NULL AND topic_key IS NOT NULL;
CREATE INDEX ix_webhook_attempts_webhook_key ON webhook_attempts (webhook_key);
CREATE INDEX ix_webhook_retries_webhook_key_due_at ON webhook_retries (webhook_key, due_at);
CREATE INDEX ix_messages_held ON messages (reason, channel, template_key, event_id) WHERE held;
CREATE INDEX ix_messages_held_expiry ON messages (reason, expires_at) WHERE held AND reason IN ('provider_down', 'paused', 'storm');
CREATE INDEX ix_messages_held_provider ON messages (reason, channel, provider) WHERE held AND reason = 'provider_down';
CREATE INDEX ix_messages_to_resend ON messages (status, due_at) WHERE status = 'unknown' AND resends_left > 0;
CREATE INDEX ix_topics_segments ON topics ("key") WHERE condition IS NOT NULL;
CREATE INDEX ix_messages_in_line ON messages (recipient_id, channel, status, reason) WHERE status = 'waiting' AND reason = 'cap' AND digest_id IS NULL;
CREATE INDEX ix_messages_under_caps ON messages (recipient_id, channel, dated_at) WHERE ((attempts > 0 AND exempt IS NULL) OR digest_key > '');
COMMIT;
