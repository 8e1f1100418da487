BEGIN TRANSACTION;
CREATE TABLE address_opt_outs (
	address_hash VARCHAR(320) NOT NULL, 
	category VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	at DATETIME NOT NULL, 
	way TEXT NOT NULL, 
	CONSTRAINT pk_address_opt_outs PRIMARY KEY (address_hash, category, channel)
);
INSERT INTO "address_opt_outs" VALUES('c36b28b45168b6b2571246d7e9ef85129215c45cda96647820b5fe11a24d3b1d','news','email','2026-12-31 13:37:34.577884','erasure');
CREATE TABLE addressees (
	event_id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	excluded BOOLEAN NOT NULL, 
	pinned JSON NOT NULL, 
	CONSTRAINT pk_addressees PRIMARY KEY (event_id, recipient_id), 
	CONSTRAINT fk_addressees_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
INSERT INTO "addressees" VALUES('evt_0phus81lib7gmsvmtncl9mkm01ee9mno','jan',0,'{"email":["jan@example.com","jan@example.com"]}');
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
INSERT INTO "api_keys" VALUES('key_0phus811dva4og792bq4s1925pdrejpd','tests','c422a6cc1d1d4991c9c5d4c2de53ca61bbe4b16f67bf91f11856fdbeab5e52ac','zv_O_Hmf','["send","read","manage","metrics"]','2026-12-31 13:37:32.692681',NULL);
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
INSERT INTO "attachment_uses" VALUES('evt_0phus81k80ieqlrsscfe5t1e69prih3q','6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7');
INSERT INTO "attachment_uses" VALUES('evt_0phus81lib7gmsvmtncl9mkm01ee9mno','6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7');
CREATE TABLE audit_entries (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor VARCHAR(320) NOT NULL, 
	action VARCHAR(320) NOT NULL, 
	subject VARCHAR(320) NOT NULL, 
	note TEXT NOT NULL, details JSON, 
	CONSTRAINT pk_audit_entries PRIMARY KEY (id)
);
INSERT INTO "audit_entries" VALUES(1,'2026-12-31 13:37:32.694084','tests','key_created','tests','','{"scopes":["send","read","manage","metrics"]}');
INSERT INTO "audit_entries" VALUES(2,'2026-12-31 13:37:32.770352','key tests','webhook_added','app','','{"host":"127.0.0.1:42179"}');
INSERT INTO "audit_entries" VALUES(3,'2026-12-31 13:37:32.780866','key tests','draft_edited','order','',NULL);
INSERT INTO "audit_entries" VALUES(4,'2026-12-31 13:37:32.867120','key tests','template_published','order','','{"version":1}');
INSERT INTO "audit_entries" VALUES(5,'2026-12-31 13:37:32.871787','key tests','draft_edited','code','',NULL);
INSERT INTO "audit_entries" VALUES(6,'2026-12-31 13:37:32.882187','key tests','template_published','code','','{"version":1}');
INSERT INTO "audit_entries" VALUES(7,'2026-12-31 13:37:32.886315','key tests','draft_edited','comments','',NULL);
INSERT INTO "audit_entries" VALUES(8,'2026-12-31 13:37:32.895124','key tests','template_published','comments','','{"version":1}');
INSERT INTO "audit_entries" VALUES(9,'2026-12-31 13:37:32.924670','key tests','preferences_changed','eva','',NULL);
INSERT INTO "audit_entries" VALUES(10,'2026-12-31 13:37:32.930343','key tests','caps_changed','email','','{"caps":"10 per 1h"}');
INSERT INTO "audit_entries" VALUES(11,'2026-12-31 13:37:32.934925','key tests','paused','channel:sms','',NULL);
INSERT INTO "audit_entries" VALUES(12,'2026-12-31 13:37:33.771569','tests','staff_created','admin@example.com','','{"roles":["admin"]}');
INSERT INTO "audit_entries" VALUES(13,'2026-12-31 13:37:33.854544','key tests','image_uploaded','logo.png','',NULL);
INSERT INTO "audit_entries" VALUES(14,'2026-12-31 13:37:33.871255','tests','shared_added','the block signature','',NULL);
INSERT INTO "audit_entries" VALUES(15,'2026-12-31 13:37:33.888826','key tests','brand_added','run','',NULL);
INSERT INTO "audit_entries" VALUES(16,'2026-12-31 13:37:33.893825','key tests','draft_edited','invoice','',NULL);
INSERT INTO "audit_entries" VALUES(17,'2026-12-31 13:37:33.919998','key tests','template_published','invoice','','{"version":1}');
INSERT INTO "audit_entries" VALUES(18,'2026-12-31 13:37:34.026187','key tests','draft_edited','tips','',NULL);
INSERT INTO "audit_entries" VALUES(19,'2026-12-31 13:37:34.036026','key tests','template_published','tips','','{"version":1}');
INSERT INTO "audit_entries" VALUES(20,'2026-12-31 13:37:34.040451','key tests','draft_edited','welcome','',NULL);
INSERT INTO "audit_entries" VALUES(21,'2026-12-31 13:37:34.051797','key tests','template_published','welcome','','{"version":1}');
INSERT INTO "audit_entries" VALUES(22,'2026-12-31 13:37:34.212473','key tests','draft_edited','offer','',NULL);
INSERT INTO "audit_entries" VALUES(23,'2026-12-31 13:37:34.223368','key tests','template_published','offer','','{"version":1}');
INSERT INTO "audit_entries" VALUES(24,'2026-12-31 13:37:34.229118','key tests','draft_edited','offer','',NULL);
INSERT INTO "audit_entries" VALUES(25,'2026-12-31 13:37:34.242078','key tests','experiment_started','offer','','{"version":2,"share":50}');
INSERT INTO "audit_entries" VALUES(26,'2026-12-31 13:37:34.247896','key tests','topic_created','teams','',NULL);
INSERT INTO "audit_entries" VALUES(27,'2026-12-31 13:37:34.250097','key tests','segment_defined','teams','','{"members":"everybody whose plan is “team”"}');
INSERT INTO "audit_entries" VALUES(28,'2026-12-31 13:37:34.340808','key tests','draft_edited','news','',NULL);
INSERT INTO "audit_entries" VALUES(29,'2026-12-31 13:37:34.350999','key tests','template_published','news','','{"version":1}');
INSERT INTO "audit_entries" VALUES(30,'2026-12-31 13:37:34.355419','key tests','category_set','beta','','{"category_kind":"opt-in"}');
INSERT INTO "audit_entries" VALUES(31,'2026-12-31 13:37:34.358642','key tests','preferences_changed','jan','',NULL);
INSERT INTO "audit_entries" VALUES(32,'2026-12-31 13:37:34.493164','key tests','recipient_merged','jan','','{"merged_id":"jan@example.org"}');
INSERT INTO "audit_entries" VALUES(33,'2026-12-31 13:37:34.560730','key tests','preferences_changed','','',NULL);
INSERT INTO "audit_entries" VALUES(34,'2026-12-31 13:37:34.595916','key tests','recipient_erased','','',NULL);
INSERT INTO "audit_entries" VALUES(35,'2026-12-31 13:37:34.622345','key tests','suppression_added','bounce@capture.test','Asked by phone','{"reason":"manual"}');
INSERT INTO "audit_entries" VALUES(36,'2026-12-31 13:37:34.633095','key tests','draft_edited','alert','',NULL);
INSERT INTO "audit_entries" VALUES(37,'2026-12-31 13:37:34.643968','key tests','template_published','alert','','{"version":1}');
CREATE TABLE backlog_samples (
	at DATETIME NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	due INTEGER NOT NULL, 
	held INTEGER NOT NULL, 
	oldest_seconds INTEGER NOT NULL, 
	CONSTRAINT pk_backlog_samples PRIMARY KEY (at, channel, template_key)
);
INSERT INTO "backlog_samples" VALUES('2026-12-31 13:37:00.000000','','',0,0,0);
CREATE TABLE bookmarks (
	name VARCHAR(320) NOT NULL, 
	place JSON NOT NULL, 
	CONSTRAINT pk_bookmarks PRIMARY KEY (name)
);
INSERT INTO "bookmarks" VALUES('purge','{"ended_at":"2026-12-31T13:37:32.957735+00:00"}');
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
INSERT INTO "brand_revisions" VALUES('default',1,'{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""}','2026-12-31 13:37:33.885424','Zvonek');
INSERT INTO "brand_revisions" VALUES('run',1,'{"name":"Run","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""}','2026-12-31 13:37:33.888322','key tests');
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
INSERT INTO "brands" VALUES('default','',1,1,1,NULL,'2026-12-31 13:37:33.885424','Zvonek');
INSERT INTO "brands" VALUES('run','Run',1,1,1,NULL,'2026-12-31 13:37:33.888322','key tests');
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
INSERT INTO "devices" VALUES('dev_0phus814q6u74msk3t0b0d23vmp6m8c1','eva','fcm','{"token":"a-token"}','7237e0ce69316c66744f29f5327e5320092d6ede6b969ecba911478b5fb3b255','App …oken','2026-12-31 13:37:32.912522',NULL);
INSERT INTO "devices" VALUES('dev_0phus81v8lr9ki1ata4jdmrp5o86ho0m','jan','slack','{"service":"slack","url":"http://127.0.0.1:42179/hook"}','ff4a3b89b7e1e14643e037d882adb0416210b33679d691e9edd9fec73551f966 6a0ac0fd972c325d6ca5512b67a5e0ad','#orders','2026-12-31 13:37:34.647270',NULL);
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
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','capture.test','order','email','capture','bounced:hard_bounce',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','capture.test','order','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','order','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','order','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','code','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','code','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','comments','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','comments','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','invoice','email','capture','sent',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','invoice','email','capture','tracks_clicks',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','invoice','email','capture','tracks_opens',1,'run');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','welcome','email','capture','sent',2,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','welcome','email','capture','tracks_opens',2,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','welcome','email','capture','converted',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','offer','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','offer','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.org','news','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.org','news','email','capture','tracks_opens',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','news','email','capture','sent',1,'default');
INSERT INTO "domain_rollups" VALUES('2026-12-31 13:35:00.000000','example.com','news','email','capture','tracks_opens',1,'default');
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
INSERT INTO "earlier_drafts" VALUES(1,'offer','{"content":{"en":{"email":{"subject":"Old","body":"<p>Hello</p>"}}}}','replace','key tests','key tests','2026-12-31 13:37:34.226655');
CREATE TABLE erased_addresses (
	keyed_hash VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_erased_addresses PRIMARY KEY (keyed_hash)
);
INSERT INTO "erased_addresses" VALUES('618d20b47a22166c29dbabe1f1030cf3290463a17cbee95059a247522aa6421e');
CREATE TABLE erasure_key (
	id INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	CONSTRAINT pk_erasure_key PRIMARY KEY (id)
);
INSERT INTO "erasure_key" VALUES(1,'6a7d9c10e8e80885c6020e4755271a40168af703b5036595456dcc86a70d3154');
CREATE TABLE event_references (
	search_key VARCHAR(320) NOT NULL, 
	event_id VARCHAR(320) NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_event_references PRIMARY KEY (search_key, event_id), 
	CONSTRAINT fk_event_references_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
INSERT INTO "event_references" VALUES('a-7','evt_0phus8157fopjhkobr9fagvb5ob74vrd','A-7');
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
INSERT INTO "events" VALUES('evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','{"n":3}','[]',NULL,'{"channels":[{"channel":"inapp"},{"channel":"push"},{"channel":"email"},{"channel":"sms"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,'all',0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290',NULL,NULL,'2026-12-31 13:37:33.034940','',2,8,'2026-12-31 13:37:33.034940',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus8190omgbt4iiilo5vo30qj527ga','code','{"code":"4711"}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',0,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:33.189670','2026-12-31 13:37:33.189670',NULL,NULL,'2026-12-31 13:37:33.198428','',1,1,'2026-12-31 13:37:33.198428',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus819sb5v70vfbbd958e5kmcphcgp','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:33.246149','2026-12-31 13:37:33.246149',NULL,NULL,'2026-12-31 13:37:33.254467','',1,1,'2026-12-31 13:37:33.254467',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81afchce360220vbb0l2qbck59o','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:33.285148','2026-12-31 13:37:33.285148',NULL,NULL,'2026-12-31 13:37:33.293719','',1,1,'2026-12-31 13:37:33.293719',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81i0vqiffftcgi131qgtmsre1nn','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:33.779950','2026-12-31 13:37:33.779950',NULL,NULL,'2026-12-31 13:37:33.788532','',1,1,'2026-12-31 13:37:33.788532',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81k80ieqlrsscfe5t1e69prih3q','invoice','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:33.925407','2026-12-31 13:37:33.925407',NULL,NULL,'2026-12-31 13:37:33.938668','',1,1,'2026-12-31 13:37:33.938668',NULL,'[{"name":"Faktura č. 17.pdf","content_type":"application/pdf","size":22,"sha256":"6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7","charset":null,"method":null}]','run',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81lib7gmsvmtncl9mkm01ee9mno','invoice','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.012106','2026-12-31 15:37:33.921920',NULL,NULL,'2026-12-31 15:37:33.921920','',0,0,NULL,NULL,'[{"name":"Faktura č. 17.pdf","content_type":"application/pdf","size":22,"sha256":"6a9c85cd202f197795dd5cca52523eacb59973f464c04641ae18d7ae768935b7","charset":null,"method":null}]','run',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81m7bmcpltvntl696hr4o9dp0qu','welcome','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.055143','2026-12-31 13:37:34.055143',NULL,NULL,'2026-12-31 13:37:34.065497','',1,1,'2026-12-31 13:37:34.065497',NULL,NULL,NULL,'paid',1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81m84rab15afapjcgjhh4vhg28h','tips','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.055143','2026-12-31 15:37:34.055143',NULL,NULL,'2026-12-31 15:37:34.055143','',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'evt_0phus81m7bmcpltvntl696hr4o9dp0qu','{"template":"tips","after":"2h","unless":"clicked","parent_template":"welcome","goal":"paid","topic":null,"number":0}',NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81nb8ec6u86gg3nio9ge6njrbuv','welcome','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.128663','2026-12-31 13:37:34.128663',NULL,NULL,'2026-12-31 13:37:34.137880','',1,1,'2026-12-31 13:37:34.137880',NULL,NULL,NULL,'paid',1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81nbddlogmgmm53nrvh0ia682nt','tips','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.128663','2026-12-31 15:37:34.128663',NULL,NULL,'2026-12-31 15:37:34.128663','',0,0,NULL,NULL,NULL,NULL,NULL,NULL,'evt_0phus81nb8ec6u86gg3nio9ge6njrbuv','{"template":"tips","after":"2h","unless":"clicked","parent_template":"welcome","goal":"paid","topic":null,"number":0}',NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81p8vfq6kolee7qfahbuun7mqra','offer','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,'teams',0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.255066','2026-12-31 13:37:34.255066',NULL,NULL,'2026-12-31 13:37:34.284794','',1,1,'2026-12-31 13:37:34.284794',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81qteh0k4kff2aie38uvotniqts','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.362525','2026-12-31 13:37:34.362525',NULL,NULL,'2026-12-31 13:37:34.373062','',1,1,'2026-12-31 13:37:34.373062',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81rn1ejl44ob1fmed5o825eujas','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.414933','2026-12-31 13:37:34.414933',NULL,NULL,'2026-12-31 13:37:34.424763','',1,1,'2026-12-31 13:37:34.424763',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81sv0c2qj7agb49eqfe7rtc1l3m','news','{}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.496786','2026-12-31 13:37:34.496786',NULL,'2026-12-31 13:37:34.583573','2026-12-31 13:37:34.513162','',1,1,'2026-12-31 13:37:34.513162',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('evt_0phus81vbcu6lgvk99kqngk3ii6jr1ho','alert','{}','[]',NULL,'{"channels":[{"channel":"chat"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-31 13:37:34.653237','2026-12-31 13:37:34.653237',NULL,NULL,'2026-12-31 13:37:34.662029','',1,1,'2026-12-31 13:37:34.662029',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "experiments" VALUES('offer',2,50,1,2,'2026-12-31 13:37:34.238756','key tests',NULL,NULL,NULL,NULL,'{"old":{"messages":0,"reached":0,"addressed":0,"mailed":0,"in_app":0,"confirmable":0,"tracks_opens":0,"tracks_clicks":0,"delivered":0,"bounced":0,"opened":0,"clicked":0,"read":0,"converted":0,"unsubscribed":0,"complained":0},"new":{"messages":0,"reached":0,"addressed":0,"mailed":0,"in_app":0,"confirmable":0,"tracks_opens":0,"tracks_clicks":0,"delivered":0,"bounced":0,"opened":0,"clicked":0,"read":0,"converted":0,"unsubscribed":0,"complained":0}}','2026-12-31 13:37:34.265689','2026-12-31 13:37:49.265689',0,NULL,NULL);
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
INSERT INTO "feed_chunks" VALUES(4,4,78860710,20480,'2026-12-31 13:37:32.924793',X'789C7DCE4D6E83301086E1BB784DD0FCC08C9D737455C4027BC64DA59020A0F72F6AA5ECC801BEE77B8721A86866AF3249AACA829233842610905C902E8C1FC857D62B531B4534C267688621EC3E2FF769F776F9C9F7EFEDE6768C9EABF91A1A1CC7B13964C3BEBA76B533502C3CD51CCFE44808EFE4F2347FC1861C0D89F568CD80AA51F2199C7A60790BCFB33FF6ED85A7BE746CE4D4931B6575613AC113759AF81F5F56AFBEFAA3F8D696DBF4F8FAD3BB894A34AFD51240AC5E7A00F0AAE1F81A7F013AFE6954');
INSERT INTO "feed_chunks" VALUES(14,10,1294156109,1047,'2026-12-31 13:37:33.128835',X'789CAD94496E24211045EF92EB728960C6E7F0AA4B568960C83921C7F37756BB7AE1215B1E9A050809F88FCF0F2E97825BCE9D416F01A5F0205059579C0A4AA87C00FAC0E009D823538F8C9D89A144985FC5E97229FA30CFB60CE7B9AD730E7EDFD1CFE595E46A9D35C8BEE91BC517578E18568445FB410E52A57D59D896BFCB848A2937559B7032D1961B8A848A6FD3EDB434F930ED635EE76A1F8674B5DE4FBB68F1FCFC7CBA14C20626BD4123B543EF78E4911E6003E14AB337D86158DE32D73DF36356C1B531AE98BB710DE35893EF320F6BD7BDB0121390186DA9A5E8250311081EB182D4043EC1BA2D20D51A3682DDB28C5CA83ED8CD7E9D35F4B6EEEEB0A77F6B36333AE09A5929EC363A67E3123C8F3FD3FC6310EC6F1B9C9781A3377BEF3C8743833491F2B54198D6C17D90C1FFCC5B5476F2D717B17B0A3182B791520A52482DA420421C815346E5FD65E735E75B96EB349C6F57DFC5E0EE44544478E4DAB9187CA0100EAB11A820A03F578D46B4A56FA10A6936AA693B5D6F55F58DB4CCFD7C9BE5DDC86B5A97E255643ED66E9975B14FD9D851C47680C4A36E137C57FBFD47601478AE0361320A448688F6D031AD9978ED980F5DBD85E93D77D532AAFB0EBB9EACBE4D83F0F3407AFF75EE7AB039BFAFB043E1A6242843D70C582BB5802F63EBAA987F26BCB7DFAC7CE197');
INSERT INTO "feed_chunks" VALUES(15,1,1828395118,1,'2026-12-31 13:37:33.214098',X'789C3DCA4B0EC2201400C0BBB06E9BC7E7D9D273B89218038288E1D386D2F38B1B673D4A1109DAA23094C1CB4A04278D3164200CD865A46CE4F44AF9CAE795F389510172B9914129925CADDABBA9BA7CF49EAA7FC0F66E75A1123137E3A2D8E462059C282C02EED9F7E6CEE3DFA0246F0E11428805CFC261FF209BBDEEED59ACFBEDA44324436E31DEBB2F8FC933C4');
INSERT INTO "feed_chunks" VALUES(16,1,1538837853,1,'2026-12-31 13:37:33.457694',X'789C258B4B0EC2201400EFF2D6B4E1F1B7E7E84A620C02FD285023C5F34BE22C2733D6C2A2A5F13252E696875221688D0C0830CAD4806CE038239FB89E381F85D4EA22AE40AC851C6B756B1C6B2C67CF735DEFF4BDB56AD0192CADB563135F999EC1AC9FF032BB3F2990D25222E08F9CFB55FB16B3DBD3DFDF3A3F4EA02BB5');
INSERT INTO "feed_chunks" VALUES(17,1,1229372425,16384,'2026-12-31 13:37:33.919894',X'789C0DCB490E80200C00C0BFF48CC4B688E03B3C493CA09648824BE2F27E9DFB84002ED224B1491E29CE268975A601055493AD902AC61EB9E3B663D61EBDF366001502DCB29D25DEA2CF672AF95A65F953DEDF23CF020AC7DF078B9C1A84');
INSERT INTO "feed_chunks" VALUES(18,1,1162422160,1,'2026-12-31 13:37:33.980855',X'789C3DCB4B0E83201440D1BD30B606E423BA8E8E4A9A86C053B1A0E253D65F9DF48ECF358650DB4AA1B8F7AE6102941FBCA0A4220D6DD483350FCE9E8CF7BCED39AF3B4DB5942F5219431220DA116A84E5B878C2F143B7E944CDBE301728D9458176CDCAAFDC8F2CCD703328C79F691A20C71DD10D200F06AADBF630F17CB1B0943538B887644324D572C6F8BEFA01C9783753');
INSERT INTO "feed_chunks" VALUES(20,2,649382179,16384,'2026-12-31 13:37:34.051709',X'789C7DCC410EC2201000C0BFEC9936BB2C2CA5EFF024E180B88D4D686C528CDFB789677DC04C4AA0B21411F541645AA2459CBC070316AD0C6407A60BF1CC61663722FBC8E10A2625E8BAEDAD741DF7D7ADADC743EF27EAEB7E80A19CB34980126B28961C5A57A9B893F2AFD853C0F8277E6BABCF4DBF77FE00E36F3184');
INSERT INTO "feed_chunks" VALUES(21,1,45615342,1,'2026-12-31 13:37:34.098799',X'789C3DCBC11282201440D17F61AD0EF01804BFA3554ED3203EB102C500FBFD68D35D9F3B8E045068858A012CD3228CE66A12A4219C72D932DE02BB3018A01F407454AB5EEB2B69C691044CC938EC126EB9F290DC9DC6B524C58275076AB0D91C4FB7BE6C994B3CB30359199EF9CFFA29D8E8F3B9652FB55CDF62D773A447A9EC83DEEE017F43300F4F9AAD787FAB7D01C42E376A');
INSERT INTO "feed_chunks" VALUES(22,1,1341087302,1,'2026-12-31 13:37:34.150883',X'789C3DCBCD1282201440E17761ADCEBDA0883D47AB98A601BB920D3F2562AF1F6D3AEBEF68CD66631507E861B48B355C2C68386B18072E5BE4ADC0338A93184FA2EF7000A5C485355AB340391B475DA6B8571EB2BBC1EB51B2C2B86CC76AEE6B7A8F3D4CE87C4CDCC080AA323AF63FB38A665994744EC4354D8E647C6EB61C957DC8CF29D06F0866F5AC89C5FB6BED0B70AA360C');
INSERT INTO "feed_chunks" VALUES(23,1,933388133,16384,'2026-12-31 13:37:34.223205',X'789C0DCB490E80200C00C0BFF40C84B680CA3B3C493CB894688291B8FC5FE73E2981B4E217B4DEBA39B886F31242070AC852D0489AB1478EDC44768688C9FA01544AF0C851CBF488A9EF5CF67B93F54F67CE7281C2F1F70124E51904');
INSERT INTO "feed_chunks" VALUES(24,1,1902681890,1,'2026-12-31 13:37:34.311776',X'789C3DCA411282201400D0BBB036C72FF411CFD12AA66970044C0105C4F3479BDEFA494918A240044DA98089CD6A1A66200DE9BB1E6FD0DF283C808E948F94B51480737C92464AE275CECAEA36EB70D6EEB37D77C752F20047582DDE2F97D64384CDB06C4DA241ACB1367D9DFF365C26E2B63BAD79346A994A09DCC7A46ADB8DD1E9D7BDFA38D284E2DCABFA021DB03686');
INSERT INTO "feed_chunks" VALUES(26,2,2076582028,20480,'2026-12-31 13:37:34.358726',X'789C75CD4B0E82301080E1BBCCBA904EA7F4C13958D974D1C7544C9010C0787D89AE3DC0FFFD2100BBEC1965B558921FAA224B1E0428A94C87AA239C9046B223E99E06E9ACBF8108014E7E6E4B3AB9DF5E79791C33D72B5AF97D80C018A3082089B07966F2296B5F6D666E7F616795F9C1DBCE8D775E0B1F7D99D37AFFCA4EAA36243636D7AC5B923A9329A81D5CAFF801B53C36C5');
INSERT INTO "feed_chunks" VALUES(27,1,750256724,1,'2026-12-31 13:37:34.437018',X'789C3DCA410E83201085E1BBB056C33008E839BA2A691AAC23AD016C44ECF54B377D9BFF2D3E6B99A641BB493A65D0295C66414AB286092E540BA245B8008EA847949D44CDC15C59632D8B94B3F3D4654A47E531FB3B7F3F4B36B0EFC59F1E783D83D2513DB632EB25A3AF8CCEE3CF12D01AA4DC265822CDFD66444F6575B9B2449F5F28BA57604D2A21DCEABED31434E3');
INSERT INTO "feed_chunks" VALUES(28,1,741871795,1,'2026-12-31 13:37:34.525359',X'789C35CC410E83201040D1BBB056030C14F11CAE4A9A0610B5158876D05EBFBAE85FBF7C6388D530683FB6968B61740EBC928E5484537EAB19AF81F50C3A501D8846720952DF49650C4901D14EA1C190CBC9134E4FBACE3BB6AC2810522D522FB9959C263CF4BA6C7EBEAEE1287F8607F57C7B2B3B39A1C33606F5299E454827CBE18B974EF6154995F7181F673FEF0D34D1');
INSERT INTO "feed_chunks" VALUES(31,3,958556774,21504,'2026-12-31 13:37:34.643873',X'789C75CE418E83300C85E1BB644D916393C4ED3966358885639CB612A588C0FD8729EB1EE0FDDFEB7B27C21433258F7C558D89A004D738048C178F17F23F9E6E946ED4B5210227FC754DDFBB65B562ABCD6AB5D587CC771B8F95926210B69C5312534155E93C05370C4373580AAC00B1588E0281BA92E18B151101F8B4EABE1C5CADCFF7DCCA38FE4B78062DA958F104CC21C7824C99BE053BE2446770B3D732C966EDB2E7E9591F9FEF32D9BAB9C61FE5E10F4AE24D19');
INSERT INTO "feed_chunks" VALUES(32,1,515111066,1,'2026-12-31 13:37:34.707520',X'789C3DCC311283201085E1BB50AB03ACBAE0395285C9643682A0A289A29E3FA4C96BFEE69B670C138305CD1535A8B026E80772C80A26B96C4B214B1037011D600775851C1BC9EFAC30862D2E25F2AE4A6E3D325F927FF24F3893129707ABD5D4A831E096F685A28D5A5B3564E6AEE3CF5EFDD9467FCD5ACFDBEA6718C776DA45786746D1EDBFD73E50CE7AC6F8C8FB02DC7F3554');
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
INSERT INTO "images" VALUES('a46b4274ccced69eccb55f881c3dba8c','logo.png','png',30,20,90,'2026-12-31 13:37:33.852034','key tests','2026-12-31 13:37:33.852034',NULL,1);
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
INSERT INTO "inbox_items" VALUES('item_0phus8183oapqn18atqsatvapjpdfkth','msg_0phus816mhk328mlblm0udkon5dsn0md','eva',1,'Order 3','Shipped',NULL,'2026-12-31 13:37:33.128835',NULL);
INSERT INTO "inbox_items" VALUES('item_0phus8183r2d81k5ateqgle04h3mk64o','msg_0phus816mjg0b6eljnbi77t1dgfkchfp','gone',1,'Order 3','Shipped',NULL,'2026-12-31 13:37:33.128835',NULL);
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
INSERT INTO "messages" VALUES('msg_0phus816mhk328mlblm0udkon5dsn0md','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','eva','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[[0,"waiting","","queued"],[93895,"delivered","inbox"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.128835','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','inbox',NULL,NULL,NULL,'2026-12-31 13:37:33.128835',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mim3dqp7eckffubplqueqqi0','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','eva','push','dev_0phus814q6u74msk3t0b0d23vmp6m8c1',0,NULL,1,'App …oken',NULL,0,'','sent',NULL,NULL,'[[0,"waiting","","queued"],[69843,"sent","capture"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.092059','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.092059',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mivt167uev0blttq457meava','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[81861,"sent","capture"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.108685','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',1,0,0,NULL,NULL,1,'cs','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.108685',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mj95kgdk1heos97jkl8ivhha','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','eva','sms','',0,NULL,1,'+420601123456','+420601123456',0,'','skipped','opted_out',NULL,'[[0,"waiting","","queued"],[90078,"skipped","","opted_out"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.125018','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mjg0b6eljnbi77t1dgfkchfp','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','gone','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[[0,"waiting","","queued"],[93895,"delivered","inbox"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.128835','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","email":"bounce@capture.test"},"brand":0}','inbox',NULL,NULL,NULL,'2026-12-31 13:37:33.128835',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mjmj74tcgqbeub1t8dn6n67o','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','gone','push','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[[0,"waiting","","queued"],[57119,"skipped","","no_address"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.092059','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mjsbc1483a65avqccafted4f','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','gone','email','',0,NULL,1,'bounce@capture.test','bounce@capture.test',0,'capture.test','bounced','hard_bounce','550 5.1.1 No such user','[[0,"waiting","","queued"],[81861,"sent","capture"],[83126,"bounced","capture","hard_bounce","550 5.1.1 No such user"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.108685','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","email":"bounce@capture.test"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.108685',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus816mk3acfmop9aq5fkn1o4f8ko1','evt_0phus8157fopjhkobr9fagvb5ob74vrd','order','gone','sms','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[[0,"waiting","","queued"],[90078,"skipped","","no_address"]]',0,'2026-12-31 13:37:33.034940','2026-12-31 13:37:33.125018','2026-12-31 13:37:32.941290','2026-12-31 13:37:32.941290','2027-01-03 13:37:32.941290',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81955nubel4p98d40v54d505qng','evt_0phus8190omgbt4iiilo5vo30qj527ga','code','eva','email','',0,NULL,0,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[15670,"sent","capture"]]',0,'2026-12-31 13:37:33.198428','2026-12-31 13:37:33.209373','2026-12-31 13:37:33.189670','2026-12-31 13:37:33.189670','2027-01-03 13:37:33.189670',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.209373',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81a0h26jfv5sec3chsd8oqg8ens','evt_0phus819sb5v70vfbbd958e5kmcphcgp','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[[0,"waiting","","queued"],[11071,"waiting","","digest"],[81609,"digested"]]',0,'2026-12-31 13:37:33.254467','2026-12-31 13:37:33.336076','2026-12-31 13:37:33.246149','2026-12-31 14:37:33.265538','2036-12-28 13:37:33.246149',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phus81a81nuuuoh4v5ljd8grdk8ict0',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81a81nuuuoh4v5ljd8grdk8ict0',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","digest"],[55975,"waiting","","queued"],[192156,"sent","capture"]]',0,'2026-12-31 13:37:33.265538','2026-12-31 13:37:33.336076','2026-12-31 13:37:33.321513','2026-12-31 13:37:33.321513','2036-12-28 13:37:33.321513',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":0}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.336076',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"kind":"template","count":2,"listed":[{"event":"evt_0phus819sb5v70vfbbd958e5kmcphcgp","version":1,"revision":0},{"event":"evt_0phus81afchce360220vbb0l2qbck59o","version":1,"revision":0}],"newest":{"event":"evt_0phus81afchce360220vbb0l2qbck59o","version":1,"revision":0},"routed":false,"frame":"ac133d0c1fa0df6b","categories":["comments"]}',0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81ajmqg5s5vq2s8qkhg3qdlbac8','evt_0phus81afchce360220vbb0l2qbck59o','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[[0,"waiting","","queued"],[10190,"waiting","","digest"],[42357,"digested"]]',0,'2026-12-31 13:37:33.293719','2026-12-31 13:37:33.336076','2026-12-31 13:37:33.285148','2026-12-31 14:37:33.265538','2036-12-28 13:37:33.285148',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phus81a81nuuuoh4v5ljd8grdk8ict0',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81i58v20lsice088s3fea9sur1e','evt_0phus81i0vqiffftcgi131qgtmsre1nn','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","queued"],[9085,"waiting","","digest"]]',1,'2026-12-31 13:37:33.788532','2026-12-31 13:37:33.788532','2026-12-31 13:37:33.779950','2026-12-31 14:37:33.797617','2036-12-28 13:37:33.779950',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phus81iafbjfg7idv0uqbbe82qrp8dq',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81iafbjfg7idv0uqbbe82qrp8dq',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","digest"]]',0,'2026-12-31 13:37:33.797617','2026-12-31 13:37:33.797617','2026-12-31 14:37:33.797617','2026-12-31 14:37:33.797617','2036-12-28 14:37:33.797617',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'template:c696d698bfa9d2a2301df2fa5b184c73','{"kind":"template","uncounted":1}',0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81kejvevqcl4saoq6do3dg1mjet','evt_0phus81k80ieqlrsscfe5t1e69prih3q','invoice','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',1,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[42187,"sent","capture"]]',0,'2026-12-31 13:37:33.938668','2026-12-31 13:37:33.967381','2026-12-31 13:37:33.925407','2026-12-31 13:37:33.925407','2027-01-03 13:37:33.925407',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:33.967381',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,1,NULL,'run','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81mcgqe93ctaqjghkcudupvtg36','evt_0phus81m7bmcpltvntl696hr4o9dp0qu','welcome','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[33302,"sent","capture"]]',0,'2026-12-31 13:37:34.065497','2026-12-31 13:37:34.095429','2026-12-31 13:37:34.055143','2026-12-31 13:37:34.055143','2027-01-03 13:37:34.055143',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:34.095429',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,'{"template":"welcome","entered_at":"2026-12-31T13:37:34.055143+00:00","step":"first"}',NULL);
INSERT INTO "messages" VALUES('msg_0phus81nfrviadioq74091glno2a0518','evt_0phus81nb8ec6u86gg3nio9ge6njrbuv','welcome','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[13003,"sent","capture"]]',0,'2026-12-31 13:37:34.137880','2026-12-31 13:37:34.147529','2026-12-31 13:37:34.128663','2026-12-31 13:37:34.128663','2027-01-03 13:37:34.128663',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:34.147529',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all','2026-12-31 13:37:34.185561','{"template":"welcome","entered_at":"2026-12-31T13:37:34.128663+00:00","step":"first"}',NULL);
INSERT INTO "messages" VALUES('msg_0phus81pnjg65vlrjp9nkf4sgfr3n9jq','evt_0phus81p8vfq6kolee7qfahbuun7mqra','offer','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[26982,"sent","capture"]]',0,'2026-12-31 13:37:34.284794','2026-12-31 13:37:34.308389','2026-12-31 13:37:34.255066','2026-12-31 13:37:34.255066','2027-01-03 13:37:34.255066',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:34.308389',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','2:old',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81r2me7mfr55ufb9jrmqva3l46s','evt_0phus81qteh0k4kff2aie38uvotniqts','news','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","queued"],[25104,"waiting","","digest"]]',1,'2026-12-31 13:37:34.373062','2026-12-31 13:37:34.373062','2026-12-31 13:37:34.362525','2027-01-04 08:00:00.000000','2027-01-03 13:37:34.362525',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0phus81rfuecoovoag7glka8or6gb1nn',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81rfuecoovoag7glka8or6gb1nn',NULL,'news','jan','email','',0,NULL,1,'jan@example.com','jan@example.com',0,'example.com','waiting','digest',NULL,'[[0,"waiting","","digest"]]',0,'2026-12-31 13:37:34.398166','2026-12-31 13:37:34.398166','2027-01-04 08:00:00.000000','2027-01-04 08:00:00.000000','2027-01-07 08:00:00.000000',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'chosen:d01a8a8f1f91bc91aa54a87c3b2b197b','{"kind":"chosen","uncounted":1,"category":"news"}',0,NULL,NULL,NULL,NULL,NULL,'default',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81rrugvg101rr967m6coud7fs3g','evt_0phus81rn1ejl44ob1fmed5o825eujas','news','jan','email','',0,NULL,1,'jan@example.org','jan@example.org',0,'example.org','sent',NULL,NULL,'[[0,"waiting","","queued"],[12255,"sent","capture"]]',0,'2026-12-31 13:37:34.424763','2026-12-31 13:37:34.433845','2026-12-31 13:37:34.414933','2026-12-31 13:37:34.414933','2027-01-03 13:37:34.414933',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan@example.org","email":"jan@example.org"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:34.433845',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81t73457k59kn8520msv9pkqchb','evt_0phus81sv0c2qj7agb49eqfe7rtc1l3m','news',NULL,'email','',0,NULL,1,NULL,NULL,1,'example.com','sent',NULL,NULL,'[[0,"waiting","","queued"],[12197,"sent","capture"]]',0,'2026-12-31 13:37:34.513162','2026-12-31 13:37:34.522358','2026-12-31 13:37:34.496786','2026-12-31 13:37:34.496786','2027-01-03 13:37:34.496786',1,0,0,NULL,NULL,1,'en',NULL,'capture',NULL,NULL,NULL,'2026-12-31 13:37:34.522358',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL,NULL,'default','all',NULL,NULL,NULL);
INSERT INTO "messages" VALUES('msg_0phus81vg3d98j58ih7qsrmaldl99d8f','evt_0phus81vbcu6lgvk99kqngk3ii6jr1ho','alert','jan','chat','dev_0phus81v8lr9ki1ata4jdmrp5o86ho0m',0,NULL,1,'#orders',NULL,0,'','sent',NULL,NULL,'[[0,"waiting","","queued"],[45491,"sent","capture"]]',0,'2026-12-31 13:37:34.662029','2026-12-31 13:37:34.702376','2026-12-31 13:37:34.653237','2026-12-31 13:37:34.653237','2027-01-03 13:37:34.653237',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"jan","name":"Jan","email":"jan@example.com"},"brand":1}','capture',NULL,NULL,NULL,'2026-12-31 13:37:34.702376',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'default','all',NULL,NULL,NULL);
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
INSERT INTO "pauses" VALUES('channel:sms','key tests','','2026-12-31 13:37:32.933650');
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
INSERT INTO "reached_goals" VALUES('eva','paid','2026-12-31 13:37:34.185561','2026-12-31 13:37:34.185561');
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
INSERT INTO "receipts" VALUES('9dfa285713728cd346331f15c1636cac','msg_0phus816mjsbc1483a65avqccafted4f','capture','hard_bounce','550 5.1.1 No such user','2026-12-31 13:37:33.116343','2026-12-31 13:37:33.118066',NULL,NULL);
CREATE TABLE recipient_aliases (
	id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	handle VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_recipient_aliases PRIMARY KEY (id), 
	CONSTRAINT uq_recipient_aliases_handle UNIQUE (handle), 
	CONSTRAINT fk_recipient_aliases_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "recipient_aliases" VALUES('jan@example.org','jan','169912738a729501fbfe0b07');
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
INSERT INTO "recipient_changes" VALUES(1,'eva','2026-12-31 13:37:32.923897','preferences','{"old":{},"new":{"choices":{"order":{"sms":false}}}}',NULL,'key tests','api','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(2,'jan','2026-12-31 13:37:34.358489','preferences','{"old":{},"new":{"muted":{"post-7":true},"digests":{"news":"weekly"}}}',NULL,'key tests','api','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(3,'jan','2026-12-31 13:37:34.489372','merge','{"old":"jan@example.org","new":"jan"}',NULL,'key tests','merge','',NULL,NULL);
INSERT INTO "recipient_changes" VALUES(4,'jan','2026-12-31 13:37:34.489372','email','{"old":"jan@example.org","new":"jan@example.com"}','jan@example.org','key tests','merge','',NULL,NULL);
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
INSERT INTO "recipients" VALUES('eva',NULL,'4a2c8deffd9008fec5000ef7','eva@example.com','eva@example.com','+420601123456','+420601123456','Eva Nováková','eva novakova','novakova eva','cs',NULL,'{}','{"choices":{"order":{"sms":false}}}','2026-12-31 13:37:32.898511',NULL);
INSERT INTO "recipients" VALUES('gone',NULL,'5134080b3d0d40bf3e73791d','bounce@capture.test','bounce@capture.test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}','{}','2026-12-31 13:37:32.898511',NULL);
INSERT INTO "recipients" VALUES('jan',NULL,'802f5ae67bdb4fa04b36c148','jan@example.com','jan@example.com',NULL,NULL,'Jan','jan',NULL,NULL,NULL,'{"plan":"team"}','{"muted":{"post-7":true},"digests":{"news":"weekly"}}','2026-12-31 13:37:33.925562',NULL);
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
INSERT INTO "refused_calls" VALUES(1,'2026-12-31 13:37:34.626855','key tests','no-such','template: no template ''no-such'' is published');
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
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','email','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','inapp','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','push','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','sms','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','email','capture','bounced:hard_bounce',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','email','capture','latency:0',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','inapp','inbox','delivered',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','inapp','inbox','latency:0',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','push','','skipped:no_address',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','push','capture','latency:0',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','push','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','sms','','skipped:no_address',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','order','sms','','skipped:opted_out',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','code','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','code','email','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','code','email','capture','latency:0',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','code','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','code','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','','','events',3,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','','created',5,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','','digested',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','capture','latency:0',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','comments','email','','waiting:digest',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','','','events',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','email','','created',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','email','capture','latency:0',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','email','capture','sent',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','email','capture','tracks_clicks',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','invoice','email','capture','tracks_opens',1,'run');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','','','entered',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','','','events',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','email','','created',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','','','step:first:welcome:email:sent:',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','email','capture','latency:0',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','email','capture','sent',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','','','reached_goal',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','','','step:first:welcome:email:converted:',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','welcome','email','capture','converted',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','offer','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','offer','email','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','offer','email','capture','latency:0',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','offer','email','capture','sent',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','offer','email','capture','tracks_opens',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','','','events',3,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','email','','created',4,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','email','','waiting:digest',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','email','capture','latency:0',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','email','capture','sent',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','news','email','capture','tracks_opens',2,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','alert','','','events',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','alert','chat','','created',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','alert','chat','capture','latency:0',1,'default');
INSERT INTO "rollups" VALUES('2026-12-31 13:35:00.000000','alert','chat','capture','sent',1,'default');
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
INSERT INTO "shared_parts" VALUES('block','signature','{"key":"signature","name":"Signature","source_locale":"en","content":{"en":"<p><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\">Yours</p>"}}','2026-12-31 13:37:33.869017','tests');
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
INSERT INTO "staff" VALUES('staff_0phus81hs10b4l6ju3l95v3fru5mj26r','admin@example.com','$argon2id$v=19$m=65536,t=3,p=4$DpuD9M0Fvs3WmNX4hmP2Gg$ueZEpoZON+Xs+PnF1Hea9QEBTIj+H6z0q6ghwxeICDo','["admin"]',1,NULL,'bf6cadc1f685830da8b777f443f3cda7cee2dc153483eb1d','2026-12-31 13:37:33.769912',NULL,NULL,NULL,NULL);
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
INSERT INTO "staff_sessions" VALUES('e8dd250aba112eb5a6414982b34ea543dfbb40edd7287e60acb75d809171653f','bf6cadc1f685830da8b777f443f3cda7cee2dc153483eb1d','2027-01-30 13:37:33.775654');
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
INSERT INTO "suppressions" VALUES(1,'be9be33d277912d9777cc48040c9049ee8c4672144a48998e233d27a98737d01','bounce@capture.test','hard_bounce','550 5.1.1 No such user','capture','msg_0phus816mjsbc1483a65avqccafted4f','2026-12-31 13:37:33.116343',1,NULL);
INSERT INTO "suppressions" VALUES(2,'be9be33d277912d9777cc48040c9049ee8c4672144a48998e233d27a98737d01','bounce@capture.test','manual','Asked by phone','key tests',NULL,'2026-12-31 13:37:34.619363',1,NULL);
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
INSERT INTO "templates" VALUES('order','{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}',1,'2026-12-31 13:37:32.776106','key tests',1,'[]','2026-12-31 13:37:32.776106',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('code','{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}',1,'2026-12-31 13:37:32.870532','key tests',1,'["code"]','2026-12-31 13:37:32.870532',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('comments','{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:37:32.885210','key tests',1,'[]','2026-12-31 13:37:32.885210',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('invoice','{"tracking":{"opens":true,"clicks":true},"content":{"en":{"email":{"subject":"Invoice","body":"<p><a href=\"https://example.com/paid\">{{ brand.name }}</a></p>{{ block(\"signature\") }}","format":"rich"}}}}',1,'2026-12-31 13:37:33.892379','key tests',1,'[]','2026-12-31 13:37:33.892379',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('tips','{"content":{"en":{"email":{"subject":"Tips","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:37:34.024885','key tests',1,'[]','2026-12-31 13:37:34.024885',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('welcome','{"follow_ups":[{"template":"tips","after":"2h","unless":"clicked"}],"goal":"paid","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:37:34.039046','key tests',1,'[]','2026-12-31 13:37:34.039046',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('offer','{"content":{"en":{"email":{"subject":"New","body":"<p>Hello</p>"}}}}',2,'2026-12-31 13:37:34.226000','key tests',1,'[]','2026-12-31 13:37:34.210925',NULL,NULL,'{"template_key":"offer","number":2,"share":50,"new_version":2,"broadcast":null,"wait":null}');
INSERT INTO "templates" VALUES('news','{"category":"news","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-31 13:37:34.339431','key tests',1,'[]','2026-12-31 13:37:34.339431',NULL,NULL,NULL);
INSERT INTO "templates" VALUES('alert','{"content":{"en":{"chat":{"body":"A new order"}}}}',1,'2026-12-31 13:37:34.631091','key tests',1,'[]','2026-12-31 13:37:34.631091',NULL,NULL,NULL);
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
INSERT INTO "topics" VALUES('all',NULL,'2026-12-31 13:37:32.904886',NULL);
INSERT INTO "topics" VALUES('teams','Teams','2026-12-31 13:37:34.247211','[{"field":"recipient.attributes.plan","op":"is","value":"team"}]');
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
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:35:00.000000','all','email','capture','bounced:hard_bounce','default',1);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:35:00.000000','all','inapp','inbox','delivered','default',2);
INSERT INTO "version_rollups" VALUES('order',1,'2026-12-31 13:35:00.000000','all','push','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('code',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('code',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('comments',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('comments',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','run',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_clicks','run',1);
INSERT INTO "version_rollups" VALUES('invoice',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','run',1);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','default',2);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('welcome',1,'2026-12-31 13:35:00.000000','all','email','capture','converted','default',1);
INSERT INTO "version_rollups" VALUES('offer',1,'2026-12-31 13:35:00.000000','2:old','email','capture','sent','default',1);
INSERT INTO "version_rollups" VALUES('offer',1,'2026-12-31 13:35:00.000000','2:old','email','capture','tracks_opens','default',1);
INSERT INTO "version_rollups" VALUES('news',1,'2026-12-31 13:35:00.000000','all','email','capture','sent','default',2);
INSERT INTO "version_rollups" VALUES('news',1,'2026-12-31 13:35:00.000000','all','email','capture','tracks_opens','default',2);
INSERT INTO "version_rollups" VALUES('alert',1,'2026-12-31 13:35:00.000000','all','chat','capture','sent','default',1);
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
INSERT INTO "versions" VALUES('order',1,'{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}','{"parts":{"inapp":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"push":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}},"cs":{"fields":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","html":"<!doctype html>\n<html lang=\"{{\n mail.language }}\" dir=\"{{\n mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{\n brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{\n brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{\n mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{\n mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{\n brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {%\n if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{\n brand.logo_url }}\" alt=\"{{\n brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {%\n elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{\n brand.link_colour }};font-size:18px;font-weight:700\">{{\n (brand.name) | nl2br }}</p>\n    {%\n endif %}\n    <p style=\"margin:0 0 16px\">{{\n (data.n | number) | nl2br }}</p>\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{\n brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {%\n if brand.footer %}<p style=\"margin:0 0 8px\">{{\n (brand.footer) | nl2br }}</p>{%\n endif %}\n    {%\n if brand.postal_address %}<p style=\"margin:0 0 8px\">{{\n (brand.postal_address) | nl2br }}</p>{%\n endif %}\n    {%\n if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{\n unsubscribe_url }}\" style=\"color:inherit\">{{\n (t(\"layout.unsubscribe\")) | nl2br }}</a> ·\n      <a href=\"{{\n preferences_url }}\" style=\"color:inherit\">{{\n (t(\"layout.preferences\")) | nl2br }}</a>\n    </p>\n    {%\n endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n","derived_text":"{% if brand.logo_url %}\n\n{{ brand.name }}\n\n{% elif brand.name %}\n\n{{ brand.name }}\n\n{% endif %}\n\n{{ data.n | number }}\n\n{% if brand.footer %}\n\n{{ brand.footer }}\n\n{% endif %} {% if brand.postal_address %}\n\n{{ brand.postal_address }}\n\n{% endif %} {% if not mail.mandatory %}\n\n{{ t(\"layout.unsubscribe\") }} ({{ unsubscribe_url }}) · {{ t(\"layout.preferences\") }} ({{ preferences_url }})\n\n{% endif %}"},"origins":{"body":{"3":[2,"layout default"],"4":[2,"layout default"],"14":[11,"layout default"],"16":[12,"layout default"],"20":[15,"layout default"],"23":[17,"layout default"],"25":[18,"layout default"],"27":[19,"layout default"],"29":[20,"layout default"],"30":[20,"layout default"],"32":[21,"layout default"],"34":[22,"layout default"],"35":[22,"layout default"],"37":[23,"layout default"],"39":[1,""],"42":[26,"layout default"],"44":[27,"layout default"],"45":[27,"layout default"],"46":[27,"layout default"],"48":[28,"layout default"],"49":[28,"layout default"],"50":[28,"layout default"],"52":[29,"layout default"],"55":[31,"layout default"],"56":[31,"layout default"],"58":[32,"layout default"],"59":[32,"layout default"],"62":[34,"layout default"]}}}},"sms":{"en":{"fields":{"body":"{{ data.n }}"},"origins":{}}}},"needs":[["n"]],"shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"cs":{"other":"Odhlásit odběr"},"sk":{"other":"Odhlásiť odber"},"de":{"other":"Abbestellen"},"pl":{"other":"Wypisz się"},"fr":{"other":"Se désabonner"},"es":{"other":"Darse de baja"},"it":{"other":"Annulla l’iscrizione"},"pt":{"other":"Cancelar subscrição"},"nl":{"other":"Afmelden"},"uk":{"other":"Відписатися"},"ar":{"other":"إلغاء الاشتراك"},"he":{"other":"ביטול הרשמה"}}},"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"cs":{"other":"Nastavení oznámení"},"sk":{"other":"Nastavenia oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"pl":{"other":"Ustawienia powiadomień"},"fr":{"other":"Paramètres des notifications"},"es":{"other":"Ajustes de notificaciones"},"it":{"other":"Impostazioni delle notifiche"},"pt":{"other":"Preferências de notificação"},"nl":{"other":"Meldingsinstellingen"},"uk":{"other":"Налаштування сповіщень"},"ar":{"other":"إعدادات الإشعارات"},"he":{"other":"הגדרות התראות"}}}},"blocks":{}},"revision":2}','2026-12-31 13:37:32.864997','key tests','',NULL);
INSERT INTO "versions" VALUES('code',1,'{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"{{ data.code }}","derived_text":"{{ data.code }}"},"origins":{}}}},"needs":[["code"]],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:32.881529','key tests','',NULL);
INSERT INTO "versions" VALUES('comments',1,'{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:32.894486','key tests','',NULL);
INSERT INTO "versions" VALUES('invoice',1,'{"tracking":{"opens":true,"clicks":true},"content":{"en":{"email":{"subject":"Invoice","body":"<p><a href=\"https://example.com/paid\">{{ brand.name }}</a></p>{{ block(\"signature\") }}","format":"rich"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Invoice","html":"<!doctype html>\n<html lang=\"{{\n mail.language }}\" dir=\"{{\n mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{\n brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{\n brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{\n mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{\n mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{\n brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {%\n if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{\n brand.logo_url }}\" alt=\"{{\n brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {%\n elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{\n brand.link_colour }};font-size:18px;font-weight:700\">{{\n (brand.name) | nl2br }}</p>\n    {%\n endif %}\n    <p style=\"margin:0 0 16px\"><a href=\"https://example.com/paid\" style=\"color:{{\n _brand_colours.link_colour }}\">{{\n (brand.name) | nl2br }}</a></p><p style=\"margin:0 0 16px\"><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\" style=\"max-width:100%;height:auto;border:0\">Yours</p>\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{\n brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {%\n if brand.footer %}<p style=\"margin:0 0 8px\">{{\n (brand.footer) | nl2br }}</p>{%\n endif %}\n    {%\n if brand.postal_address %}<p style=\"margin:0 0 8px\">{{\n (brand.postal_address) | nl2br }}</p>{%\n endif %}\n    {%\n if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{\n unsubscribe_url }}\" style=\"color:inherit\">{{\n (t(\"layout.unsubscribe\")) | nl2br }}</a> ·\n      <a href=\"{{\n preferences_url }}\" style=\"color:inherit\">{{\n (t(\"layout.preferences\")) | nl2br }}</a>\n    </p>\n    {%\n endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n","derived_text":"{% if brand.logo_url %}\n\n{{ brand.name }}\n\n{% elif brand.name %}\n\n{{ brand.name }}\n\n{% endif %}\n\n{{ brand.name }} (https://example.com/paid)\n\nLogo Yours\n\n{% if brand.footer %}\n\n{{ brand.footer }}\n\n{% endif %} {% if brand.postal_address %}\n\n{{ brand.postal_address }}\n\n{% endif %} {% if not mail.mandatory %}\n\n{{ t(\"layout.unsubscribe\") }} ({{ unsubscribe_url }}) · {{ t(\"layout.preferences\") }} ({{ preferences_url }})\n\n{% endif %}"},"origins":{"body":{"3":[2,"layout default"],"4":[2,"layout default"],"14":[11,"layout default"],"16":[12,"layout default"],"20":[15,"layout default"],"23":[17,"layout default"],"25":[18,"layout default"],"27":[19,"layout default"],"29":[20,"layout default"],"30":[20,"layout default"],"32":[21,"layout default"],"34":[22,"layout default"],"35":[22,"layout default"],"37":[23,"layout default"],"39":[1,""],"40":[1,""],"43":[26,"layout default"],"45":[27,"layout default"],"46":[27,"layout default"],"47":[27,"layout default"],"49":[28,"layout default"],"50":[28,"layout default"],"51":[28,"layout default"],"53":[29,"layout default"],"56":[31,"layout default"],"57":[31,"layout default"],"59":[32,"layout default"],"60":[32,"layout default"],"63":[34,"layout default"]}}}}},"needs":[],"shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"cs":{"other":"Odhlásit odběr"},"sk":{"other":"Odhlásiť odber"},"de":{"other":"Abbestellen"},"pl":{"other":"Wypisz się"},"fr":{"other":"Se désabonner"},"es":{"other":"Darse de baja"},"it":{"other":"Annulla l’iscrizione"},"pt":{"other":"Cancelar subscrição"},"nl":{"other":"Afmelden"},"uk":{"other":"Відписатися"},"ar":{"other":"إلغاء الاشتراك"},"he":{"other":"ביטול הרשמה"}}},"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"cs":{"other":"Nastavení oznámení"},"sk":{"other":"Nastavenia oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"pl":{"other":"Ustawienia powiadomień"},"fr":{"other":"Paramètres des notifications"},"es":{"other":"Ajustes de notificaciones"},"it":{"other":"Impostazioni delle notifiche"},"pt":{"other":"Preferências de notificação"},"nl":{"other":"Meldingsinstellingen"},"uk":{"other":"Налаштування сповіщень"},"ar":{"other":"إعدادات الإشعارات"},"he":{"other":"הגדרות התראות"}}}},"blocks":{"signature":{"key":"signature","name":"Signature","source_locale":"en","content":{"en":"<p><img src=\"http://localhost/images/a46b4274ccced69eccb55f881c3dba8c.png\" alt=\"Logo\">Yours</p>"}}}},"revision":2}','2026-12-31 13:37:33.918992','key tests','',NULL);
INSERT INTO "versions" VALUES('tips',1,'{"content":{"en":{"email":{"subject":"Tips","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Tips","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.035343','key tests','',NULL);
INSERT INTO "versions" VALUES('welcome',1,'{"follow_ups":[{"template":"tips","after":"2h","unless":"clicked"}],"goal":"paid","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.051134','key tests','',NULL);
INSERT INTO "versions" VALUES('offer',1,'{"content":{"en":{"email":{"subject":"Old","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Old","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.222583','key tests','',NULL);
INSERT INTO "versions" VALUES('offer',2,'{"content":{"en":{"email":{"subject":"New","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"New","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.238417','key tests','',NULL);
INSERT INTO "versions" VALUES('news',1,'{"category":"news","content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.350163','key tests','',NULL);
INSERT INTO "versions" VALUES('alert',1,'{"content":{"en":{"chat":{"body":"A new order"}}}}','{"parts":{"chat":{"en":{"fields":{"body":"A new order"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{},"blocks":{}},"revision":2}','2026-12-31 13:37:34.643159','key tests','',NULL);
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
INSERT INTO "webhook_attempts" VALUES(7,'app','chg_09eb098a2a2bd6315e0b0001','message.sent',1,'2026-12-31 13:37:33.161323',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(8,'app','chg_bf1daf222165685650550000','suppression.added',1,'2026-12-31 13:37:33.162909',3,1,204,'');
INSERT INTO "webhook_attempts" VALUES(9,'app','chg_09eb098a2a2bd6315e0b0000','message.sent',1,'2026-12-31 13:37:33.160118',6,1,204,'');
INSERT INTO "webhook_attempts" VALUES(10,'app','chg_5971d48e036f5bb3bbba0001','message.delivered',1,'2026-12-31 13:37:33.166014',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(11,'app','chg_1f705db48ccfede21eac0000','message.skipped',1,'2026-12-31 13:37:33.164133',4,1,204,'');
INSERT INTO "webhook_attempts" VALUES(12,'app','chg_1f705db48ccfede21eac0001','message.skipped',1,'2026-12-31 13:37:33.164504',5,1,204,'');
INSERT INTO "webhook_attempts" VALUES(13,'app','chg_5971d48e036f5bb3bbba0000','message.delivered',1,'2026-12-31 13:37:33.164827',5,1,204,'');
INSERT INTO "webhook_attempts" VALUES(14,'app','chg_1addecd6e4bd96e4cd410000','message.bounced',1,'2026-12-31 13:37:33.162771',7,0,500,'');
INSERT INTO "webhook_attempts" VALUES(15,'app','chg_90ad54b120fd950e9bbb0000','message.sent',1,'2026-12-31 13:37:33.230844',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(16,'app','chg_f758c5e02afb66dd77120000','message.sent',1,'2026-12-31 13:37:33.479719',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(17,'app','chg_8a2bea5f912ac4fe68450000','template.published',1,'2026-12-31 13:37:33.949123',6,1,204,'');
INSERT INTO "webhook_attempts" VALUES(18,'app','chg_0a75463ddc214e6dfd400000','message.sent',1,'2026-12-31 13:37:33.997386',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(19,'app','chg_e6fa66e57668f92008550000','template.published',1,'2026-12-31 13:37:34.079391',3,1,204,'');
INSERT INTO "webhook_attempts" VALUES(20,'app','chg_069c7a214024c1a493730000','template.published',1,'2026-12-31 13:37:34.079628',3,1,204,'');
INSERT INTO "webhook_attempts" VALUES(21,'app','chg_3e498e8133fbf4a928b40000','message.sent',1,'2026-12-31 13:37:34.115600',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(22,'app','chg_cab8200407bfba23f1a20000','message.sent',1,'2026-12-31 13:37:34.166303',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(23,'app','chg_e8e5c10504b6473fc6690000','template.published',1,'2026-12-31 13:37:34.294102',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(24,'app','chg_4669661e3391b4dab8d10000','message.sent',1,'2026-12-31 13:37:34.326973',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(25,'app','chg_e8b9e10d71ca95d237390000','template.published',1,'2026-12-31 13:37:34.383098',3,1,204,'');
INSERT INTO "webhook_attempts" VALUES(26,'app','chg_0331f9ee39ab49d7beef0000','preferences.changed',1,'2026-12-31 13:37:34.383339',3,1,204,'');
INSERT INTO "webhook_attempts" VALUES(27,'app','chg_7e97ab4a683a63fd2e640000','message.sent',1,'2026-12-31 13:37:34.452748',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(28,'app','chg_a93d9cf8a24dfbb3c75b0000','message.sent',1,'2026-12-31 13:37:34.544551',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(29,'app','chg_ac08c006feb6a0534fb00000','suppression.added',1,'2026-12-31 13:37:34.681104',2,1,204,'');
INSERT INTO "webhook_attempts" VALUES(30,'app','chg_aa836b371289cc6730f50000','preferences.changed',1,'2026-12-31 13:37:34.680606',4,1,204,'');
INSERT INTO "webhook_attempts" VALUES(31,'app','chg_e7caef130885b6f283b30000','template.published',1,'2026-12-31 13:37:34.681486',4,1,204,'');
INSERT INTO "webhook_attempts" VALUES(32,'app','chg_1fd3908a57874a3cfae70000','message.sent',1,'2026-12-31 13:37:34.730906',2,1,204,'');
CREATE TABLE webhook_retries (
	webhook_key VARCHAR(320) NOT NULL, 
	position BIGINT NOT NULL, 
	attempts INTEGER NOT NULL, 
	first_failed_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	CONSTRAINT pk_webhook_retries PRIMARY KEY (webhook_key, position), 
	CONSTRAINT fk_webhook_retries_webhook_key FOREIGN KEY(webhook_key) REFERENCES webhooks ("key") ON DELETE CASCADE
);
INSERT INTO "webhook_retries" VALUES('app',9,1,'2026-12-31 13:37:33.162771','2026-12-31 13:37:43.173632');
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
INSERT INTO "webhooks" VALUES('app','http://127.0.0.1:42179',NULL,'2026-12-31 13:37:32.763758',0,'gAAAAABrNlqc7-auXQwn-_Oxrok1QXl9_SPF_60uK3LRqFBrr-4LZk4cIj4YeySE80xYquNKDLVAYpJvi9UrA5UwVTry380CbMxVl6rb1Dx2WkB-Ww6tsoedvcvSKG96qIaRqfQ0gm8GcXnJoG-MNqI9lomEmoUeGw==',NULL,NULL,32,NULL,NULL,NULL,'2026-12-31 13:37:34.733067',0,NULL,NULL,NULL,NULL,NULL);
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
