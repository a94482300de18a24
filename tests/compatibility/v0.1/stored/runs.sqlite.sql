BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('4d92de6a-d327-47a4-99e2-9dd3290cfa05','agentc-runs-1',1798236135000,1798236135000,'agentc');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-0',1,'6d6efedfb63541f9941f6fd236619479:1:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"completed\\\", \\\"part\\\": 1}\",\"tool_call_id\":\"look1\",\"provider_data\":null,\"kind\":\"tool-call\"},{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"completed\\\", \\\"part\\\": 2}\",\"tool_call_id\":\"look2\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236138339,1798236138576,'agentc_json','agentc',1798236138000);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-0',2,'6d6efedfb63541f9941f6fd236619479:1:look:16789b9d-a481-586a-82bb-2c52ccf7f8b6:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":null},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236138668,1798236138763,'agentc_json','agentc',1798236138000);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-0',3,'6d6efedfb63541f9941f6fd236619479:1:look:b11a9a7a-4c09-5e6d-baee-23193d06044d:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":null},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236138668,1798236138775,'agentc_json','agentc',1798236138000);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-0',4,'6d6efedfb63541f9941f6fd236619479:2:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"pay\",\"args\":\"{\\\"tag\\\": \\\"completed\\\"}\",\"tool_call_id\":\"call_pay\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236138817,1798236138868,'agentc_json','agentc',1798236138000);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-1',1,'6d6efedfb63541f9941f6fd236619479:2:pay:755d0d97-9783-504f-81b4-00dae16c47c1:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":\"[secret]\"},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236141310,1798236141378,'agentc_json','agentc',1798236141000);
INSERT INTO "operation_outputs" VALUES('6d6efedfb63541f9941f6fd236619479-1',2,'6d6efedfb63541f9941f6fd236619479:3:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"content\":\"Done: completed\",\"provider_data\":null,\"kind\":\"text\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"stop\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236141410,1798236141438,'agentc_json','agentc',1798236141000);
INSERT INTO "operation_outputs" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0',1,'6e233d2cbc3641cba08213bc566b6a2c:1:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"paused\\\", \\\"part\\\": 1}\",\"tool_call_id\":\"look1\",\"provider_data\":null,\"kind\":\"tool-call\"},{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"paused\\\", \\\"part\\\": 2}\",\"tool_call_id\":\"look2\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236144841,1798236144864,'agentc_json','agentc',1798236144000);
INSERT INTO "operation_outputs" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0',3,'6e233d2cbc3641cba08213bc566b6a2c:1:look:99724e16-6d2d-5eea-8c12-0563c7b533cd:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":null},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236144883,1798236144972,'agentc_json','agentc',1798236144000);
INSERT INTO "operation_outputs" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0',2,'6e233d2cbc3641cba08213bc566b6a2c:1:look:4d05e7bf-6801-5c8e-9217-57fabcf4ceaa:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":null},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236144883,1798236144985,'agentc_json','agentc',1798236144000);
INSERT INTO "operation_outputs" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0',4,'6e233d2cbc3641cba08213bc566b6a2c:2:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"pay\",\"args\":\"{\\\"tag\\\": \\\"paused\\\"}\",\"tool_call_id\":\"call_pay\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236145011,1798236145037,'agentc_json','agentc',1798236145000);
INSERT INTO "operation_outputs" VALUES('ceeb3f82533f49998599264497f373a0-0',1,'ceeb3f82533f49998599264497f373a0:1:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"cut\\\", \\\"part\\\": 1}\",\"tool_call_id\":\"look1\",\"provider_data\":null,\"kind\":\"tool-call\"},{\"tool_name\":\"look\",\"args\":\"{\\\"tag\\\": \\\"cut\\\", \\\"part\\\": 2}\",\"tool_call_id\":\"look2\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236145941,1798236145983,'agentc_json','agentc',1798236145000);
INSERT INTO "operation_outputs" VALUES('ceeb3f82533f49998599264497f373a0-0',2,'ceeb3f82533f49998599264497f373a0:1:look:82270adb-7d70-54ec-a3de-7613d5632d9a:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":{\"echo\":null},\"retry\":null,\"failure\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798236146008,1798236146055,'agentc_json','agentc',1798236146000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('81E7B6666DB56C0664B9A56CDCA6C6F3','agentc-runs',NULL,100,NULL,NULL,1,0,0.25,1798236135000,1798236135764,'agentc',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('6d6efedfb63541f9941f6fd236619479-0','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"6d6efedfb63541f9941f6fd236619479\",\"agent\":\"refund\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":0,\"output_tokens\":0,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":null},\"today\":\"2026-12-25\",\"deps\":\"{\\\"customer\\\":\\\"Ada\\\"}\",\"prompt\":\"\\\"completed\\\"\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{}\"}}"], "kwargs": {}}',1798236137000);
INSERT INTO "workflow_input" VALUES('6d6efedfb63541f9941f6fd236619479-1','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"6d6efedfb63541f9941f6fd236619479\",\"agent\":\"refund\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":2,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"refund\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"6d6efedfb63541f9941f6fd236619479\\\",\\\"conversation_id\\\":\\\"6d6efedfb63541f9941f6fd236619479\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-25\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"completed\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"tool_call_id\\\":\\\"look1\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"tool_call_id\\\":\\\"look2\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look1\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look2\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\"}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":2,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"seconds\\\":0.7282628490002026,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"look\\\":[{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"result\\\":{\\\"echo\\\":null}},{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"result\\\":{\\\"echo\\\":null}}]},\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\":\\\\\\\"completed\\\\\\\"}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]}},\\\"fingerprints\\\":{\\\"pay\\\":\\\"8776ca45f5508d6e\\\"}}}\"},\"today\":\"2026-12-25\",\"deps\":\"{\\\"customer\\\":\\\"Ada\\\"}\",\"prompt\":\"null\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{\\\"call_pay\\\":\\\"approve\\\"}\"}}"], "kwargs": {}}',1798236141000);
INSERT INTO "workflow_input" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"6e233d2cbc3641cba08213bc566b6a2c\",\"agent\":\"refund\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":0,\"output_tokens\":0,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":null},\"today\":\"2026-12-25\",\"deps\":\"{\\\"customer\\\":\\\"Ada\\\"}\",\"prompt\":\"\\\"paused\\\"\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{}\"}}"], "kwargs": {}}',1798236144000);
INSERT INTO "workflow_input" VALUES('ceeb3f82533f49998599264497f373a0-0','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"ceeb3f82533f49998599264497f373a0\",\"agent\":\"refund\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":0,\"output_tokens\":0,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":null},\"today\":\"2026-12-25\",\"deps\":\"{\\\"customer\\\":\\\"Ada\\\"}\",\"prompt\":\"\\\"cut\\\"\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{}\"}}"], "kwargs": {}}',1798236145000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('6d6efedfb63541f9941f6fd236619479-0','"{\"version\":1,\"value\":{\"id\":\"6d6efedfb63541f9941f6fd236619479\",\"agent\":\"refund\",\"status\":\"paused\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":2,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"refund\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"6d6efedfb63541f9941f6fd236619479\\\",\\\"conversation_id\\\":\\\"6d6efedfb63541f9941f6fd236619479\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-25\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"completed\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"tool_call_id\\\":\\\"look1\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"tool_call_id\\\":\\\"look2\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look1\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look2\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\"}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":2,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"seconds\\\":0.7282628490002026,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"look\\\":[{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"result\\\":{\\\"echo\\\":null}},{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"result\\\":{\\\"echo\\\":null}}]},\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\":\\\\\\\"completed\\\\\\\"}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]}},\\\"fingerprints\\\":{\\\"pay\\\":\\\"8776ca45f5508d6e\\\"}}}\"}}"',NULL,1798236139000);
INSERT INTO "workflow_output" VALUES('6d6efedfb63541f9941f6fd236619479-1','"{\"version\":1,\"value\":{\"id\":\"6d6efedfb63541f9941f6fd236619479\",\"agent\":\"refund\",\"status\":\"completed\",\"output\":\"Done: completed\",\"error_type\":null,\"error\":null,\"usage\":{\"requests\":3,\"tool_calls\":3,\"input_tokens\":30,\"output_tokens\":15,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":\"{\\\"version\\\":1,\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"completed\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"tool_call_id\\\":\\\"look1\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"tool_call_id\\\":\\\"look2\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look1\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look2\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"completed\\\\\\\"}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"content\\\":{\\\"echo\\\":\\\"[secret]\\\"},\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"content\\\":\\\"Done: completed\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"text\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"stop\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}]}\",\"_pause\":null}}"',NULL,1798236141000);
INSERT INTO "workflow_output" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0','"{\"version\":1,\"value\":{\"id\":\"6e233d2cbc3641cba08213bc566b6a2c\",\"agent\":\"refund\",\"status\":\"paused\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":2,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"refund\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"6e233d2cbc3641cba08213bc566b6a2c\\\",\\\"conversation_id\\\":\\\"6e233d2cbc3641cba08213bc566b6a2c\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-25\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"paused\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"paused\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"tool_call_id\\\":\\\"look1\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"paused\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"tool_call_id\\\":\\\"look2\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look1\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"},{\\\"tool_name\\\":\\\"look\\\",\\\"content\\\":{\\\"echo\\\":null},\\\"tool_call_id\\\":\\\"look2\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"paused\\\\\\\"}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":2,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0},\\\"seconds\\\":0.23136420999981056,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"look\\\":[{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"paused\\\\\\\", \\\\\\\"part\\\\\\\": 1}\\\",\\\"result\\\":{\\\"echo\\\":null}},{\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\": \\\\\\\"paused\\\\\\\", \\\\\\\"part\\\\\\\": 2}\\\",\\\"result\\\":{\\\"echo\\\":null}}]},\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"tag\\\\\\\":\\\\\\\"paused\\\\\\\"}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]}},\\\"fingerprints\\\":{\\\"pay\\\":\\\"8776ca45f5508d6e\\\"}}}\"}}"',NULL,1798236145000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('6d6efedfb63541f9941f6fd236619479-0','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798236137000,1798236139000,'agentc-runs-1','',NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798236137000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798236139000,'null',NULL,NULL,0,'agentc','d30b77b9-1654-452a-83eb-11f66ba438e1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6d6efedfb63541f9941f6fd236619479-1','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798236141000,1798236141000,'agentc-runs-1','',NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798236141000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798236141000,'null',NULL,NULL,0,'agentc','19071f76-8b1c-494f-90a2-a5b23c6b11fc',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6e233d2cbc3641cba08213bc566b6a2c-0','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798236144000,1798236145000,'agentc-runs-1','',NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798236144000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798236145000,'null',NULL,NULL,0,'agentc','7eb8fb2c-e067-44d9-a6b8-962816d4863d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ceeb3f82533f49998599264497f373a0-0','PENDING','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798236145000,1798236145000,'agentc-runs-1','',NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798236145000,NULL,0,NULL,NULL,'90ac9d77-bd4b-49de-b786-2d1777d4b4c9',NULL,'agentc_json',NULL,0,0,NULL,'null',NULL,NULL,0,'agentc','4ad95c3f-710e-47e2-aa7f-c8f17448f385',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
