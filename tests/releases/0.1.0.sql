BEGIN TRANSACTION;
CREATE TABLE addressees (
	event_id VARCHAR(320) NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	excluded BOOLEAN NOT NULL, 
	pinned JSON NOT NULL, 
	CONSTRAINT pk_addressees PRIMARY KEY (event_id, recipient_id), 
	CONSTRAINT fk_addressees_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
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
	announced BOOLEAN NOT NULL, 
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
INSERT INTO "api_keys" VALUES('key_0pho7hrmgthriu5s70160545n6s6urat','tests','707bf730070fe1f59641e2f8afd72a12201bab0bcedb2d190ff332a6a94a54b2','zv_nU1Pz','["send","read","manage","metrics"]','2026-12-26 06:44:58.563644',NULL);
CREATE TABLE audit_entries (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor VARCHAR(320) NOT NULL, 
	action VARCHAR(320) NOT NULL, 
	subject VARCHAR(320) NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_audit_entries PRIMARY KEY (id)
);
INSERT INTO "audit_entries" VALUES(1,'2026-12-26 06:44:58.573563','tests','created the API key','tests','send, read, manage, metrics');
INSERT INTO "audit_entries" VALUES(2,'2026-12-26 06:45:00.355436','key tests','edited the draft of','order','');
INSERT INTO "audit_entries" VALUES(3,'2026-12-26 06:45:00.810294','key tests','published','order','Version 1.');
INSERT INTO "audit_entries" VALUES(4,'2026-12-26 06:45:00.846963','key tests','edited the draft of','code','');
INSERT INTO "audit_entries" VALUES(5,'2026-12-26 06:45:00.906768','key tests','published','code','Version 1.');
INSERT INTO "audit_entries" VALUES(6,'2026-12-26 06:45:00.926246','key tests','edited the draft of','comments','');
INSERT INTO "audit_entries" VALUES(7,'2026-12-26 06:45:00.956798','key tests','published','comments','Version 1.');
INSERT INTO "audit_entries" VALUES(8,'2026-12-26 06:45:01.014453','key tests','changed the preferences of','eva','');
INSERT INTO "audit_entries" VALUES(9,'2026-12-26 06:45:01.033863','key tests','set the caps of','email','10 per 1h');
INSERT INTO "audit_entries" VALUES(10,'2026-12-26 06:45:01.052445','key tests','paused','channel:sms','');
INSERT INTO "audit_entries" VALUES(11,'2026-12-26 06:45:02.280780','tests','created a log-in for','admin@example.com','admin');
CREATE TABLE backlog_samples (
	at DATETIME NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	due INTEGER NOT NULL, 
	held INTEGER NOT NULL, 
	oldest_seconds INTEGER NOT NULL, 
	CONSTRAINT pk_backlog_samples PRIMARY KEY (at, channel, template_key)
);
INSERT INTO "backlog_samples" VALUES('2026-12-26 06:45:00.000000','','',0,0,0);
CREATE TABLE bookmarks (
	name VARCHAR(320) NOT NULL, 
	place JSON NOT NULL, 
	CONSTRAINT pk_bookmarks PRIMARY KEY (name)
);
INSERT INTO "bookmarks" VALUES('purge','{"ended_at":"2026-12-26T06:45:01.101170+00:00"}');
INSERT INTO "bookmarks" VALUES('secrets:code','{"fields":["code"]}');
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
	count INTEGER NOT NULL, 
	CONSTRAINT pk_callback_tallies PRIMARY KEY (provider, minute, passed)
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
	probe_at DATETIME, 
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
INSERT INTO "daily_domain_rollups" VALUES('2026-12-26 00:00:00.000000','capture.test','email','capture','bounced:hard_bounce',1);
INSERT INTO "daily_domain_rollups" VALUES('2026-12-26 00:00:00.000000','example.com','email','capture','sent',3);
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
INSERT INTO "devices" VALUES('dev_0pho7hsrfv6a7jfjru86b1l56in0ppf7','eva','fcm','{"token":"a-token"}','7237e0ce69316c66744f29f5327e5320092d6ede6b969ecba911478b5fb3b255','App …oken','2026-12-26 06:45:00.986262',NULL);
CREATE TABLE domain_rollups (
	bucket DATETIME NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	CONSTRAINT pk_domain_rollups PRIMARY KEY (bucket, domain, template_key, channel, provider, measure)
);
INSERT INTO "domain_rollups" VALUES('2026-12-26 06:45:00.000000','capture.test','order','email','capture','bounced:hard_bounce',1);
INSERT INTO "domain_rollups" VALUES('2026-12-26 06:45:00.000000','example.com','order','email','capture','sent',1);
INSERT INTO "domain_rollups" VALUES('2026-12-26 06:45:00.000000','example.com','code','email','capture','sent',1);
INSERT INTO "domain_rollups" VALUES('2026-12-26 06:45:00.000000','example.com','comments','email','capture','sent',1);
CREATE TABLE event_references (
	search_key VARCHAR(320) NOT NULL, 
	event_id VARCHAR(320) NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_event_references PRIMARY KEY (search_key, event_id), 
	CONSTRAINT fk_event_references_event_id FOREIGN KEY(event_id) REFERENCES events (id) ON DELETE CASCADE
);
INSERT INTO "event_references" VALUES('a-7','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','A-7');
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
	fanned_out_at DATETIME, 
	CONSTRAINT pk_events PRIMARY KEY (id), 
	CONSTRAINT uq_events_idempotency_key UNIQUE (idempotency_key)
);
INSERT INTO "events" VALUES('evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','{"n":3}','[]',NULL,'{"channels":[{"channel":"inapp"},{"channel":"push"},{"channel":"email"},{"channel":"sms"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',1,'all',0,'key tests',NULL,NULL,NULL,'2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297',NULL,NULL,'2026-12-26 06:45:01.172406','',2,8,'2026-12-26 06:45:01.172406');
INSERT INTO "events" VALUES('evt_0pho7ht1v94hmh1uosjf63740jenlp1h','code','{"code":"4711"}','[]',NULL,'{"channels":[{"channel":"email"}],"routing":"all","expires_after":"3d","on_unknown":"hold"}',0,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-26 06:45:01.410882','2026-12-26 06:45:01.410882',NULL,NULL,'2026-12-26 06:45:01.464692','',1,1,'2026-12-26 06:45:01.464692');
INSERT INTO "events" VALUES('evt_0pho7ht4n7ghcijk2ojvfss44eggoh6d','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-26 06:45:01.591002','2026-12-26 06:45:01.591002',NULL,NULL,'2026-12-26 06:45:01.626341','',1,1,'2026-12-26 06:45:01.626341');
INSERT INTO "events" VALUES('evt_0pho7ht74o2gbubb9l2mt011963gd2km','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-26 06:45:01.749760','2026-12-26 06:45:01.749760',NULL,NULL,'2026-12-26 06:45:01.767486','',1,1,'2026-12-26 06:45:01.767486');
INSERT INTO "events" VALUES('evt_0pho7htfcm7lets26piv4e0hj75m0gfj','comments','{}','[]',NULL,'{"channels":[{"channel":"email","digest":{"window":"1h"}}],"routing":"all","expires_after":"3650d","on_unknown":"hold"}',1,NULL,0,'key tests',NULL,NULL,NULL,'2026-12-26 06:45:02.290310','2026-12-26 06:45:02.290310',NULL,NULL,'2026-12-26 06:45:02.316025','',1,1,'2026-12-26 06:45:02.316025');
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
	cleared_at DATETIME, 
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
INSERT INTO "inbox_items" VALUES('item_0pho7ht0qkp4hhtihqajqsmg8afbk5up','msg_0pho7hsubijn9lj3qum4lnbgds6gunco','eva',1,'Order 3','Shipped',NULL,'2026-12-26 06:45:01.331146',NULL);
INSERT INTO "inbox_items" VALUES('item_0pho7ht0qnhko5su624278069mbmo8aa','msg_0pho7hsubjuqscnu2hhvq25su6lkej0f','gone',1,'Order 3','Shipped',NULL,'2026-12-26 06:45:01.331146',NULL);
CREATE TABLE inboxes (
	recipient_id VARCHAR(320) NOT NULL, 
	unread INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	CONSTRAINT pk_inboxes PRIMARY KEY (recipient_id), 
	CONSTRAINT fk_inboxes_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "inboxes" VALUES('eva',1,1);
INSERT INTO "inboxes" VALUES('gone',1,1);
CREATE TABLE kept_opt_outs (
	address_hash VARCHAR(320) NOT NULL, 
	choices JSON NOT NULL, 
	CONSTRAINT pk_kept_opt_outs PRIMARY KEY (address_hash)
);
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
	exempt BOOLEAN, 
	CONSTRAINT pk_messages PRIMARY KEY (id), 
	CONSTRAINT uq_messages_once UNIQUE (event_id, recipient_id, channel, device_id, copy)
);
INSERT INTO "messages" VALUES('msg_0pho7hsubijn9lj3qum4lnbgds6gunco','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','eva','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.331146+00:00","status":"delivered","provider":"inbox"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.331146','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs","timezone":null,"attributes":{}},"revision":0}','inbox',NULL,NULL,NULL,'2026-12-26 06:45:01.331146',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubj9tmjep09k1auj9ta6eqh6t','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','eva','push','dev_0pho7hsrfv6a7jfjru86b1l56in0ppf7',0,NULL,1,'App …oken',NULL,0,'','sent',NULL,NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.324762+00:00","status":"sent","provider":"capture"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.306054','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs","timezone":null,"attributes":{}},"revision":0}','capture',NULL,NULL,NULL,'2026-12-26 06:45:01.306054',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubjhvbin4a1ci40htupr38a5t','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.254429+00:00","status":"sent","provider":"capture"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.222076','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',1,0,0,NULL,NULL,1,'cs','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs","timezone":null,"attributes":{}},"revision":0}','capture',NULL,NULL,NULL,'2026-12-26 06:45:01.222076',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubjpcn0p49faoc03qq02geqno','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','eva','sms','',0,NULL,1,'+420601123456','+420601123456',0,'','skipped','opted_out',NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.295878+00:00","status":"skipped","reason":"opted_out"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.295878','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubjuqscnu2hhvq25su6lkej0f','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','gone','inapp','',0,NULL,1,NULL,NULL,0,'','delivered',NULL,NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.331146+00:00","status":"delivered","provider":"inbox"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.331146','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","name":null,"email":"bounce@capture.test","phone":null,"locale":null,"timezone":null,"attributes":{}},"revision":0}','inbox',NULL,NULL,NULL,'2026-12-26 06:45:01.331146',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubk3kvmvovirokriqudsf1afg','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','gone','push','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.306054+00:00","status":"skipped","reason":"no_address"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.306054','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubk8ja45satg17tdqrjulegdr','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','gone','email','',0,NULL,1,'bounce@capture.test','bounce@capture.test',0,'capture.test','bounced','hard_bounce','550 5.1.1 No such user','[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.254429+00:00","status":"sent","provider":"capture"},{"at":"2026-12-26T06:45:01.266448+00:00","status":"bounced","reason":"hard_bounce","detail":"550 5.1.1 No such user","provider":"capture"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.222076','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"gone","name":null,"email":"bounce@capture.test","phone":null,"locale":null,"timezone":null,"attributes":{}},"revision":0}','capture',NULL,NULL,NULL,'2026-12-26 06:45:01.222076',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7hsubkdluoe95vbo35ml9b3jitd9','evt_0pho7hsso08gvb4cbuufgmc4jped1qm9','order','gone','sms','',0,NULL,1,NULL,NULL,0,'','skipped','no_address',NULL,'[{"at":"2026-12-26T06:45:01.172406+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.295878+00:00","status":"skipped","reason":"no_address"}]',0,'2026-12-26 06:45:01.172406','2026-12-26 06:45:01.295878','2026-12-26 06:45:01.068297','2026-12-26 06:45:01.068297','2026-12-29 06:45:01.068297',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7ht2pns317mddo3gnchp01rd02aq','evt_0pho7ht1v94hmh1uosjf63740jenlp1h','code','eva','email','',0,NULL,0,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[{"at":"2026-12-26T06:45:01.464692+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.535983+00:00","status":"sent","provider":"capture"}]',0,'2026-12-26 06:45:01.464692','2026-12-26 06:45:01.523442','2026-12-26 06:45:01.410882','2026-12-26 06:45:01.410882','2026-12-29 06:45:01.410882',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs","timezone":null,"attributes":{}},"revision":0}','capture',NULL,NULL,NULL,'2026-12-26 06:45:01.523442',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1);
INSERT INTO "messages" VALUES('msg_0pho7ht58n7ad3upu68am88b9viuqos7','evt_0pho7ht4n7ghcijk2ojvfss44eggoh6d','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[{"at":"2026-12-26T06:45:01.626341+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.676767+00:00","status":"waiting","reason":"digest"},{"at":"2026-12-26T06:45:01.909269+00:00","status":"digested"}]',0,'2026-12-26 06:45:01.626341','2026-12-26 06:45:01.909269','2026-12-26 06:45:01.591002','2026-12-26 07:45:01.676767','2036-12-23 06:45:01.591002',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0pho7ht6a23go7pb801rig0ge37a4ush',NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7ht6a23go7pb801rig0ge37a4ush',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','sent',NULL,NULL,'[{"at":"2026-12-26T06:45:01.676767+00:00","status":"waiting","reason":"digest"},{"at":"2026-12-26T06:45:01.858719+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.947845+00:00","status":"sent","provider":"capture"}]',0,'2026-12-26 06:45:01.676767','2026-12-26 06:45:01.909269','2026-12-26 06:45:01.858719','2026-12-26 06:45:01.858719','2036-12-23 06:45:01.858719',1,0,0,NULL,NULL,1,'en','{"recipient":{"id":"eva","name":"Eva Nováková","email":"eva@example.com","phone":"+420601123456","locale":"cs","timezone":null,"attributes":{}},"revision":0}','capture',NULL,NULL,NULL,'2026-12-26 06:45:01.909269',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"kind":"template","count":2,"listed":[{"event":"evt_0pho7ht4n7ghcijk2ojvfss44eggoh6d","version":1,"revision":0},{"event":"evt_0pho7ht74o2gbubb9l2mt011963gd2km","version":1,"revision":0}],"newest":{"event":"evt_0pho7ht74o2gbubb9l2mt011963gd2km","version":1,"revision":0},"routed":false,"categories":["comments"]}',0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7ht7dtpcuhvg11jt4bl6l8sindpu','evt_0pho7ht74o2gbubb9l2mt011963gd2km','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','digested',NULL,NULL,'[{"at":"2026-12-26T06:45:01.767486+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:01.801951+00:00","status":"waiting","reason":"digest"},{"at":"2026-12-26T06:45:01.909269+00:00","status":"digested"}]',0,'2026-12-26 06:45:01.767486','2026-12-26 06:45:01.909269','2026-12-26 06:45:01.749760','2026-12-26 07:45:01.676767','2036-12-23 06:45:01.749760',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0pho7ht6a23go7pb801rig0ge37a4ush',NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7htfpb664m0cf03hpg09r0bfchj1','evt_0pho7htfcm7lets26piv4e0hj75m0gfj','comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[{"at":"2026-12-26T06:45:02.316025+00:00","status":"waiting","reason":"queued"},{"at":"2026-12-26T06:45:02.348801+00:00","status":"waiting","reason":"digest"}]',1,'2026-12-26 06:45:02.316025','2026-12-26 06:45:02.316025','2026-12-26 06:45:02.290310','2026-12-26 07:45:02.348801','2036-12-23 06:45:02.290310',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'msg_0pho7htg9scmsgsfsbthntkog6961omv',NULL,NULL,0,NULL);
INSERT INTO "messages" VALUES('msg_0pho7htg9scmsgsfsbthntkog6961omv',NULL,'comments','eva','email','',0,NULL,1,'eva@example.com','eva@example.com',0,'example.com','waiting','digest',NULL,'[{"at":"2026-12-26T06:45:02.348801+00:00","status":"waiting","reason":"digest"}]',0,'2026-12-26 06:45:02.348801','2026-12-26 06:45:02.348801','2026-12-26 07:45:02.348801','2026-12-26 07:45:02.348801','2036-12-23 07:45:02.348801',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'template:c696d698bfa9d2a2301df2fa5b184c73','{"kind":"template"}',0,NULL);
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
INSERT INTO "pauses" VALUES('channel:sms','key tests','','2026-12-26 06:45:01.041222');
CREATE TABLE policies (
	name VARCHAR(320) NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (name)
);
INSERT INTO "policies" VALUES('caps','{"email":[{"count":10,"per":"1h"}]}');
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
CREATE TABLE receipts (
	id VARCHAR(320) NOT NULL, 
	message_id VARCHAR(320), 
	provider VARCHAR(320) NOT NULL, 
	kind TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	received_at DATETIME NOT NULL, 
	CONSTRAINT pk_receipts PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('7b4e9b784f51f0afeb93e7096a2280b8','msg_0pho7hsubk8ja45satg17tdqrjulegdr','capture','hard_bounce','550 5.1.1 No such user','2026-12-26 06:45:01.250373','2026-12-26 06:45:01.266448');
CREATE TABLE recipient_changes (
	id INTEGER NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	at DATETIME NOT NULL, 
	field TEXT NOT NULL, 
	change JSON NOT NULL, 
	former_key VARCHAR(320), 
	actor TEXT NOT NULL, 
	way TEXT NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_recipient_changes PRIMARY KEY (id), 
	CONSTRAINT fk_recipient_changes_recipient_id FOREIGN KEY(recipient_id) REFERENCES recipients (id) ON DELETE CASCADE
);
INSERT INTO "recipient_changes" VALUES(1,'eva','2026-12-26 06:45:01.013659','preferences','{"old":{},"new":{"choices":{"order":{"sms":false}}}}',NULL,'key tests','api','');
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
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_recipients PRIMARY KEY (id), 
	CONSTRAINT uq_recipients_handle UNIQUE (handle)
);
INSERT INTO "recipients" VALUES('eva',NULL,'ee7c68910082c9a8923c3dd9','eva@example.com','eva@example.com','+420601123456','+420601123456','Eva Nováková','eva novakova','novakova eva','cs',NULL,'{}','{"choices":{"order":{"sms":false}}}','2026-12-26 06:45:00.966779');
INSERT INTO "recipients" VALUES('gone',NULL,'cdc3fc6839870523e717e93d','bounce@capture.test','bounce@capture.test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}','{}','2026-12-26 06:45:00.966779');
CREATE TABLE refused_calls (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	error TEXT NOT NULL, 
	CONSTRAINT pk_refused_calls PRIMARY KEY (id)
);
CREATE TABLE refused_recipients (
	call_id BIGINT NOT NULL, 
	recipient_id VARCHAR(320) NOT NULL, 
	CONSTRAINT pk_refused_recipients PRIMARY KEY (call_id, recipient_id), 
	CONSTRAINT fk_refused_recipients_call_id FOREIGN KEY(call_id) REFERENCES refused_calls (id) ON DELETE CASCADE
);
CREATE TABLE rollup_deltas (
	id INTEGER NOT NULL, 
	bucket DATETIME NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	domain VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	CONSTRAINT pk_rollup_deltas PRIMARY KEY (id)
);
CREATE TABLE rollups (
	bucket DATETIME NOT NULL, 
	template_key VARCHAR(320) NOT NULL, 
	channel VARCHAR(320) NOT NULL, 
	provider VARCHAR(320) NOT NULL, 
	measure VARCHAR(320) NOT NULL, 
	count BIGINT NOT NULL, 
	CONSTRAINT pk_rollups PRIMARY KEY (bucket, template_key, channel, provider, measure)
);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','','','events',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','email','','created',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','inapp','','created',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','push','','created',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','sms','','created',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','email','capture','bounced:hard_bounce',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','email','capture','latency:0',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','email','capture','sent',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','inapp','inbox','delivered',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','inapp','inbox','latency:1',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','push','','skipped:no_address',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','push','capture','latency:0',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','push','capture','sent',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','sms','','skipped:no_address',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','order','sms','','skipped:opted_out',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','code','','','events',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','code','email','','created',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','code','email','capture','latency:0',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','code','email','capture','sent',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','','','events',3);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','email','','created',5);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','email','','digested',2);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','email','capture','latency:0',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','email','capture','sent',1);
INSERT INTO "rollups" VALUES('2026-12-26 06:45:00.000000','comments','email','','waiting:digest',2);
CREATE TABLE shared_parts (
	kind VARCHAR(320) NOT NULL, 
	"key" VARCHAR(320) NOT NULL, 
	value JSON NOT NULL, 
	edited_at DATETIME NOT NULL, 
	edited_by TEXT NOT NULL, 
	CONSTRAINT pk_shared_parts PRIMARY KEY (kind, "key")
);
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
INSERT INTO "staff" VALUES('staff_0pho7htf5dr537o0rb1ebf15beblr5q7','admin@example.com','$argon2id$v=19$m=65536,t=3,p=4$XRoQvy391C9KHKi/VlchYQ$bUg0dpzLsUolvZQnoPSXeFnx6dSpA8I+ddRXvbfOiIc','["admin"]',1,NULL,'681959ec6b0f25b5884d1948a4b3a00ee07ebf1789c225e8','2026-12-26 06:45:02.275510',NULL,NULL,NULL,NULL);
CREATE TABLE suppressions (
	address_hash VARCHAR(320) NOT NULL, 
	address VARCHAR(320), 
	reason TEXT NOT NULL, 
	note TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	message_id VARCHAR(320), 
	created_at DATETIME NOT NULL, 
	active BOOLEAN NOT NULL, 
	lifted_at DATETIME, 
	CONSTRAINT pk_suppressions PRIMARY KEY (address_hash)
);
INSERT INTO "suppressions" VALUES('be9be33d277912d9777cc48040c9049ee8c4672144a48998e233d27a98737d01','bounce@capture.test','hard_bounce','550 5.1.1 No such user','capture','msg_0pho7hsubk8ja45satg17tdqrjulegdr','2026-12-26 06:45:01.250373',1,NULL);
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
	archived_at DATETIME, 
	CONSTRAINT pk_templates PRIMARY KEY ("key")
);
INSERT INTO "templates" VALUES('order','{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}',1,'2026-12-26 06:45:00.335758','key tests',1,'[]','2026-12-26 06:45:00.335758',NULL);
INSERT INTO "templates" VALUES('code','{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}',1,'2026-12-26 06:45:00.845226','key tests',1,'["code"]','2026-12-26 06:45:00.845226',NULL);
INSERT INTO "templates" VALUES('comments','{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}',1,'2026-12-26 06:45:00.922179','key tests',1,'[]','2026-12-26 06:45:00.922179',NULL);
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
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_topics PRIMARY KEY ("key")
);
INSERT INTO "topics" VALUES('all',NULL,'2026-12-26 06:45:00.974868');
CREATE TABLE translation_sources (
	template_key VARCHAR(320) NOT NULL, 
	locale VARCHAR(320) NOT NULL, 
	unit VARCHAR(320) NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_translation_sources PRIMARY KEY (template_key, locale, unit), 
	CONSTRAINT fk_translation_sources_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
CREATE TABLE versions (
	template_key VARCHAR(320) NOT NULL, 
	number INTEGER NOT NULL, 
	document JSON NOT NULL, 
	compiled JSON NOT NULL, 
	published_at DATETIME NOT NULL, 
	published_by TEXT NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_versions PRIMARY KEY (template_key, number), 
	CONSTRAINT fk_versions_template_key FOREIGN KEY(template_key) REFERENCES templates ("key")
);
INSERT INTO "versions" VALUES('order',1,'{"sample":{"n":1},"content":{"en":{"inapp":{"title":"Order {{ data.n }}","body":"Shipped"},"push":{"title":"Order {{ data.n }}","body":"Shipped"},"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"},"sms":{"body":"{{ data.n }}"}},"cs":{"email":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","body":"<p>{{ data.n | number }}</p>","format":"rich"}}}}','{"parts":{"inapp":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"push":{"en":{"fields":{"title":"Order {{ data.n }}","body":"Shipped"},"origins":{}}},"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}},"cs":{"fields":{"subject":"{{ data.n | plural(one=\"# kus\", few=\"# kusy\", other=\"# kusů\") }}","html":"<!doctype html>\n<html lang=\"{{\n mail.language }}\" dir=\"{{\n mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{\n brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{\n brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{\n mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{\n mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{\n brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {%\n if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{\n brand.logo_url }}\" alt=\"{{\n brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {%\n elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{\n brand.link_colour }};font-size:18px;font-weight:700\">{{\n brand.name }}</p>\n    {%\n endif %}\n    <p style=\"margin:0 0 16px\">{{\n data.n | number }}</p>\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{\n brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {%\n if brand.footer %}<p style=\"margin:0 0 8px\">{{\n brand.footer }}</p>{%\n endif %}\n    {%\n if brand.postal_address %}<p style=\"margin:0 0 8px\">{{\n brand.postal_address }}</p>{%\n endif %}\n    {%\n if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{\n unsubscribe_url }}\" style=\"color:inherit\">{{\n t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{\n preferences_url }}\" style=\"color:inherit\">{{\n t(\"layout.preferences\") }}</a>\n    </p>\n    {%\n endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n","derived_text":"{% if brand.logo_url %}\n\n{% elif brand.name %}\n\n{{ brand.name }}\n\n{% endif %}\n\n{{ data.n | number }}\n\n{% if brand.footer %}\n\n{{ brand.footer }}\n\n{% endif %} {% if brand.postal_address %}\n\n{{ brand.postal_address }}\n\n{% endif %} {% if not mail.mandatory %}\n\n{{ t(\"layout.unsubscribe\") }} ({{ unsubscribe_url }}) · {{ t(\"layout.preferences\") }} ({{ preferences_url }})\n\n{% endif %}"},"origins":{"body":{"3":[2,"layout default"],"4":[2,"layout default"],"14":[11,"layout default"],"16":[12,"layout default"],"20":[15,"layout default"],"23":[17,"layout default"],"25":[18,"layout default"],"27":[19,"layout default"],"29":[20,"layout default"],"30":[20,"layout default"],"32":[21,"layout default"],"34":[22,"layout default"],"35":[22,"layout default"],"37":[23,"layout default"],"39":[1,""],"42":[26,"layout default"],"44":[27,"layout default"],"45":[27,"layout default"],"46":[27,"layout default"],"48":[28,"layout default"],"49":[28,"layout default"],"50":[28,"layout default"],"52":[29,"layout default"],"55":[31,"layout default"],"56":[31,"layout default"],"58":[32,"layout default"],"59":[32,"layout default"],"62":[34,"layout default"]}}}},"sms":{"en":{"fields":{"body":"{{ data.n }}"},"origins":{}}}},"needs":[["n"]],"shared":{"brand":{"name":"","logo_url":"","colour":"#4f46e5","background":"#f4f4f7","footer":"","postal_address":""},"layouts":{"default":{"key":"default","name":"Default","format":"html","source":"<!doctype html>\n<html lang=\"{{ mail.language }}\" dir=\"{{ mail.direction }}\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"x-apple-disable-message-reformatting\">\n<style>\n@media (max-width: 480px) { .card { padding: 24px 20px 8px !important; } }\n</style>\n</head>\n<body style=\"margin:0;padding:0;background:{{ brand.background }}\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" bgcolor=\"{{ brand.background }}\">\n<tr><td align=\"center\" style=\"padding:32px 12px\">\n<!--[if mso]><table role=\"presentation\" width=\"600\" cellpadding=\"0\" cellspacing=\"0\"><tr><td><![endif]-->\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" dir=\"{{ mail.direction }}\"\n  style=\"max-width:600px;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif\">\n  <tr><td class=\"card\" align=\"{{ mail.start }}\" bgcolor=\"#ffffff\"\n    style=\"padding:36px 40px 20px;border-top:4px solid {{ brand.colour }};border-radius:8px;color:#1f2330;font-size:16px;line-height:1.55;word-break:break-word\">\n    {% if brand.logo_url %}\n    <p style=\"margin:0 0 28px\"><img src=\"{{ brand.logo_url }}\" alt=\"{{ brand.name }}\" height=\"36\" style=\"height:36px;border:0\"></p>\n    {% elif brand.name %}\n    <p style=\"margin:0 0 24px;color:{{ brand.link_colour }};font-size:18px;font-weight:700\">{{ brand.name }}</p>\n    {% endif %}\n    {{ content }}\n  </td></tr>\n  <tr><td align=\"center\" style=\"padding:24px 20px 0;color:{{ brand.footer_colour }};font-size:13px;line-height:1.5\">\n    {% if brand.footer %}<p style=\"margin:0 0 8px\">{{ brand.footer }}</p>{% endif %}\n    {% if brand.postal_address %}<p style=\"margin:0 0 8px\">{{ brand.postal_address }}</p>{% endif %}\n    {% if not mail.mandatory %}\n    <p style=\"margin:0\">\n      <a href=\"{{ unsubscribe_url }}\" style=\"color:inherit\">{{ t(\"layout.unsubscribe\") }}</a> ·\n      <a href=\"{{ preferences_url }}\" style=\"color:inherit\">{{ t(\"layout.preferences\") }}</a>\n    </p>\n    {% endif %}\n  </td></tr>\n</table>\n<!--[if mso]></td></tr></table><![endif]-->\n</td></tr>\n</table>\n</body>\n</html>\n"}},"phrases":{"layout.unsubscribe":{"key":"layout.unsubscribe","description":"The unsubscribe link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Unsubscribe"},"ar":{"other":"إلغاء الاشتراك"},"cs":{"other":"Odhlásit odběr"},"de":{"other":"Abbestellen"},"es":{"other":"Darse de baja"},"fr":{"other":"Se désabonner"},"he":{"other":"ביטול הרשמה"},"it":{"other":"Annulla l’iscrizione"},"pl":{"other":"Wypisz się"},"sk":{"other":"Odhlásiť odber"},"uk":{"other":"Відписатися"}}},"layout.preferences":{"key":"layout.preferences","description":"The preferences link in the default layout’s footer","source_locale":"en","texts":{"en":{"other":"Notification settings"},"ar":{"other":"إعدادات الإشعارات"},"cs":{"other":"Nastavení oznámení"},"de":{"other":"Benachrichtigungen verwalten"},"es":{"other":"Ajustes de notificaciones"},"fr":{"other":"Paramètres des notifications"},"he":{"other":"הגדרות התראות"},"it":{"other":"Impostazioni delle notifiche"},"pl":{"other":"Ustawienia powiadomień"},"sk":{"other":"Nastavenia oznámení"},"uk":{"other":"Налаштування сповіщень"}}}}}}','2026-12-26 06:45:00.783030','key tests','');
INSERT INTO "versions" VALUES('code',1,'{"priority":"critical","sample":{"code":"1"},"secret_fields":["code"],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"{{ data.code }}"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"{{ data.code }}","derived_text":"{{ data.code }}"},"origins":{}}}},"needs":[["code"]],"shared":{"layouts":{},"phrases":{}}}','2026-12-26 06:45:00.905981','key tests','');
INSERT INTO "versions" VALUES('comments',1,'{"expires_after":"3650d","channels":[{"channel":"email","digest":{"window":"1h"}}],"content":{"en":{"email":{"subject":"Hello {{ recipient.name }}","body":"<p>Hello</p>"}}}}','{"parts":{"email":{"en":{"fields":{"subject":"Hello {{ recipient.name }}","html":"<p>Hello</p>","derived_text":"Hello\n"},"origins":{}}}},"needs":[],"shared":{"layouts":{},"phrases":{}}}','2026-12-26 06:45:00.956110','key tests','');
CREATE TABLE watches (
	name VARCHAR(320) NOT NULL, 
	ran_at DATETIME NOT NULL, 
	error TEXT, 
	memory JSON NOT NULL, 
	CONSTRAINT pk_watches PRIMARY KEY (name)
);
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
CREATE INDEX ix_messages_held ON messages (reason, channel, template_key) WHERE held;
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
CREATE INDEX ix_suppressions_address ON suppressions (address);
CREATE INDEX ix_suppressions_created_at_address_hash ON suppressions (created_at, address_hash);
CREATE INDEX ix_suppressions_message_id ON suppressions (message_id);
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
COMMIT;
