BEGIN TRANSACTION;
CREATE TABLE agentc_conversations (
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	caller TEXT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	run TEXT, 
	is_busy BOOLEAN NOT NULL, 
	revision INTEGER NOT NULL, 
	history TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "agentc_conversations" VALUES('5c888b59eaf74b0c8a8ce3fbb444beb6','front','lead',1798685200799155,1798685201733761,'1f5753c30a904ac5ad731e70f19fb05e',0,1,'{"version":1,"messages":[{"parts":[{"content":"Pay me.","kind":"user-prompt"}],"kind":"request"},{"parts":[{"tool_name":"transfer_to_cashier","args":"{}","tool_call_id":"call_transfer_to_cashier","provider_data":null,"kind":"tool-call"}],"usage":{"requests":0,"tool_calls":0,"input_tokens":10,"output_tokens":5,"cache_read_tokens":0,"cache_write_tokens":0,"bill":{"known":"0.00002","charges":[],"gateway":""}},"finish_reason":"tool_calls","provider":"openai-chat","model_name":"stub","provider_data":null,"kind":"response"},{"parts":[{"tool_name":"transfer_to_cashier","content":"Transferred. You are now the agent ''cashier''. Carry on with the conversation.","tool_call_id":"call_transfer_to_cashier","outcome":"success","reveals":[],"note":"","handoff":["front","cashier"],"kind":"tool-return"}],"kind":"request"},{"parts":[{"tool_name":"pay","args":"{\"amount\": 5}","tool_call_id":"call_pay","provider_data":null,"kind":"tool-call"}],"usage":{"requests":0,"tool_calls":0,"input_tokens":10,"output_tokens":5,"cache_read_tokens":0,"cache_write_tokens":0,"bill":{"known":"0.00002","charges":[],"gateway":""}},"finish_reason":"tool_calls","provider":"openai-chat","model_name":"stub","provider_data":null,"kind":"response"},{"parts":[{"tool_name":"pay","content":5,"tool_call_id":"call_pay","outcome":"success","reveals":[],"note":"","kind":"tool-return"}],"kind":"request"},{"parts":[{"content":"It is on its way.","provider_data":null,"kind":"text"}],"usage":{"requests":0,"tool_calls":0,"input_tokens":10,"output_tokens":5,"cache_read_tokens":0,"cache_write_tokens":0,"bill":{"known":"0.00002","charges":[],"gateway":""}},"finish_reason":"stop","provider":"openai-chat","model_name":"stub","provider_data":null,"kind":"response"}]}');
CREATE TABLE agentc_notices (
	run TEXT NOT NULL, 
	segment INTEGER NOT NULL, 
	agent TEXT NOT NULL, 
	tries INTEGER NOT NULL, 
	due BIGINT NOT NULL, 
	PRIMARY KEY (run, segment)
);
CREATE TABLE agentc_runs (
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	status TEXT NOT NULL, 
	caller TEXT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	segment INTEGER NOT NULL, 
	worker TEXT, 
	cost BIGINT, 
	usage TEXT NOT NULL, 
	record TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "agentc_runs" VALUES('1f5753c30a904ac5ad731e70f19fb05e','front','completed','lead',1798685200818546,1798685201732215,1,NULL,60000,'{"requests":3,"tool_calls":2,"input_tokens":30,"output_tokens":15,"cache_read_tokens":0,"cache_write_tokens":0,"bill":{"known":"0.00006","charges":[],"gateway":""}}',NULL);
INSERT INTO "agentc_runs" VALUES('51718087845a4c24a56417dec2041d8e','review','paused','lead',1798685201923193,1798685202032650,0,NULL,NULL,'{"requests":2,"tool_calls":0,"input_tokens":20,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"bill":{"known":"0","charges":[{"vendor":"openai","model":"stub","time":1798685201,"input_tokens":10,"output_tokens":5,"cache_read_tokens":0,"cache_write_tokens":0,"web_searches":0},{"vendor":"openai","model":"stub","time":1798685201,"input_tokens":10,"output_tokens":5,"cache_read_tokens":0,"cache_write_tokens":0,"web_searches":0}],"gateway":"OPENAI_BASE_URL"}}',NULL);
CREATE TABLE agentc_version (
	version INTEGER NOT NULL
);
INSERT INTO "agentc_version" VALUES(1);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('d5e23820-fd56-4679-a38a-e000e8b2f5e1','agentc-runs-1',1798685200000,1798685200000,'agentc');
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
INSERT INTO "operation_outputs" VALUES('1f5753c30a904ac5ad731e70f19fb05e-1',1,'1f5753c30a904ac5ad731e70f19fb05e:2:pay:84db3456-057a-5fe0-af1d-af10a093dd8e:1','"{\"version\":1,\"step\":{\"response\":null,\"model\":null,\"failed_models\":0,\"result\":5,\"note\":\"\",\"retry\":null,\"failure\":null,\"error\":null,\"status\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798685201715,1798685201719,'agentc_json','agentc',1798685201000);
INSERT INTO "operation_outputs" VALUES('1f5753c30a904ac5ad731e70f19fb05e-1',2,'1f5753c30a904ac5ad731e70f19fb05e:3:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"content\":\"It is on its way.\",\"provider_data\":null,\"kind\":\"text\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0.00002\",\"charges\":[],\"gateway\":\"\"}},\"finish_reason\":\"stop\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"note\":\"\",\"retry\":null,\"failure\":null,\"error\":null,\"status\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798685201722,1798685201725,'agentc_json','agentc',1798685201000);
INSERT INTO "operation_outputs" VALUES('51718087845a4c24a56417dec2041d8e-0',1,'5942147c64a356b995dc27919a7d5364:1:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"tool_name\":\"final_result\",\"args\":\"{\\\"topic\\\": \\\"order\\\", \\\"codes\\\": [\\\"a1\\\"]}\",\"tool_call_id\":\"call_final_result\",\"provider_data\":null,\"kind\":\"tool-call\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0\",\"charges\":[{\"vendor\":\"openai\",\"model\":\"stub\",\"time\":1798685201,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"web_searches\":0}],\"gateway\":\"OPENAI_BASE_URL\"}},\"finish_reason\":\"tool_calls\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"note\":\"\",\"retry\":null,\"failure\":null,\"error\":null,\"status\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798685201945,1798685201948,'agentc_json','agentc',1798685201000);
INSERT INTO "operation_outputs" VALUES('51718087845a4c24a56417dec2041d8e-0',2,'0aacd9dbc6655fefa8e27cca466487d7:1:request:0','"{\"version\":1,\"step\":{\"response\":{\"parts\":[{\"content\":\"It is on its way.\",\"provider_data\":null,\"kind\":\"text\"}],\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0\",\"charges\":[{\"vendor\":\"openai\",\"model\":\"stub\",\"time\":1798685201,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"web_searches\":0}],\"gateway\":\"OPENAI_BASE_URL\"}},\"finish_reason\":\"stop\",\"provider\":\"openai-chat\",\"model_name\":\"stub\",\"provider_data\":null,\"kind\":\"response\"},\"model\":\"openai-chat:stub\",\"failed_models\":0,\"result\":null,\"note\":\"\",\"retry\":null,\"failure\":null,\"error\":null,\"status\":null,\"reveals\":[],\"queued\":[]}}"',NULL,NULL,1798685201952,1798685201955,'agentc_json','agentc',1798685201000);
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
INSERT INTO "queues" VALUES('3079A0BBAD3310A58DC21D3C1A13C076','agentc-runs',NULL,100,NULL,NULL,1,0,0.25,1798685200000,1798685200700,'agentc',NULL,NULL,NULL,NULL);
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
INSERT INTO "workflow_input" VALUES('1f5753c30a904ac5ad731e70f19fb05e-0','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"1f5753c30a904ac5ad731e70f19fb05e\",\"agent\":\"front\",\"status\":\"paused\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":1,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0.00004\",\"charges\":[],\"gateway\":\"\"}},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:40.818546Z\",\"decisions\":[],\"conversation\":\"5c888b59eaf74b0c8a8ce3fbb444beb6\",\"_given_replies\":0,\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"front\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"1f5753c30a904ac5ad731e70f19fb05e\\\",\\\"conversation_id\\\":\\\"5c888b59eaf74b0c8a8ce3fbb444beb6\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-31\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"Pay me.\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"args\\\":\\\"{}\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"content\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"note\\\":\\\"\\\",\\\"handoff\\\":[\\\"front\\\",\\\"cashier\\\"],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"amount\\\\\\\": 5}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":1,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00004\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"seconds\\\":0.007588357999338768,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"front:transfer_to_cashier\\\":[{\\\"args_json\\\":\\\"{}\\\",\\\"result\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\"}]},\\\"denied_calls\\\":{},\\\"uncertain_calls\\\":{},\\\"has_unknown_outcome\\\":false,\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"amount\\\\\\\":5}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]},\\\"workflow\\\":null,\\\"route\\\":[\\\"front\\\",\\\"cashier\\\"]},\\\"fingerprints\\\":{\\\"pay\\\":\\\"420a9a26b23825a1\\\"}}}\",\"_allowed\":[],\"_calls\":[],\"_steps\":[]},\"today\":\"2026-12-31\",\"deps\":\"{}\",\"prompt\":\"null\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{}\",\"revision\":0}}"], "kwargs": {}}',1798685200000);
INSERT INTO "workflow_input" VALUES('1f5753c30a904ac5ad731e70f19fb05e-1','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"1f5753c30a904ac5ad731e70f19fb05e\",\"agent\":\"front\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":1,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0.00004\",\"charges\":[],\"gateway\":\"\"}},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:40.818546Z\",\"decisions\":[{\"tool_call_id\":\"call_pay\",\"tool_name\":\"pay\",\"decision\":\"approve\",\"by\":\"lead\",\"at\":\"2026-12-31T02:46:40.877607Z\"}],\"conversation\":\"5c888b59eaf74b0c8a8ce3fbb444beb6\",\"_given_replies\":0,\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"front\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"1f5753c30a904ac5ad731e70f19fb05e\\\",\\\"conversation_id\\\":\\\"5c888b59eaf74b0c8a8ce3fbb444beb6\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-31\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"Pay me.\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"args\\\":\\\"{}\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"content\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"note\\\":\\\"\\\",\\\"handoff\\\":[\\\"front\\\",\\\"cashier\\\"],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"amount\\\\\\\": 5}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":1,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00004\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"seconds\\\":0.007588357999338768,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"front:transfer_to_cashier\\\":[{\\\"args_json\\\":\\\"{}\\\",\\\"result\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\"}]},\\\"denied_calls\\\":{},\\\"uncertain_calls\\\":{},\\\"has_unknown_outcome\\\":false,\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"amount\\\\\\\":5}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]},\\\"workflow\\\":null,\\\"route\\\":[\\\"front\\\",\\\"cashier\\\"]},\\\"fingerprints\\\":{\\\"pay\\\":\\\"420a9a26b23825a1\\\"}}}\",\"_allowed\":[],\"_calls\":[{\"id\":\"call_pay\",\"args_json\":\"{\\\"amount\\\":5}\",\"description\":\"Pay.\",\"is_external\":false,\"outcome\":\"unknown\",\"message\":\"\"}],\"_steps\":[]},\"today\":\"2026-12-31\",\"deps\":\"{}\",\"prompt\":\"null\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{\\\"call_pay\\\":\\\"approve\\\"}\",\"revision\":0}}"], "kwargs": {}}',1798685200000);
INSERT INTO "workflow_input" VALUES('51718087845a4c24a56417dec2041d8e-0','{"args": ["{\"version\":1,\"value\":{\"before\":{\"id\":\"51718087845a4c24a56417dec2041d8e\",\"agent\":\"review\",\"status\":\"queued\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":0,\"tool_calls\":0,\"input_tokens\":0,\"output_tokens\":0,\"cache_read_tokens\":0,\"cache_write_tokens\":0},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:41.923193Z\",\"decisions\":[],\"conversation\":null,\"_given_replies\":0,\"_messages\":null,\"_pause\":null,\"_allowed\":[],\"_calls\":[],\"_steps\":[]},\"today\":\"2026-12-31\",\"deps\":\"{}\",\"prompt\":\"{\\\"body\\\":\\\"Where is a1\\\"}\",\"history\":null,\"conversation_id\":null,\"metadata\":{},\"decisions\":\"{}\",\"revision\":0}}"], "kwargs": {}}',1798685201000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('1f5753c30a904ac5ad731e70f19fb05e-0','"{\"version\":1,\"value\":{\"id\":\"1f5753c30a904ac5ad731e70f19fb05e\",\"agent\":\"front\",\"status\":\"paused\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":1,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0.00004\",\"charges\":[],\"gateway\":\"\"}},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:40.818546Z\",\"decisions\":[],\"conversation\":\"5c888b59eaf74b0c8a8ce3fbb444beb6\",\"_given_replies\":0,\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"front\\\",\\\"prompt\\\":null,\\\"state\\\":{\\\"run_id\\\":\\\"1f5753c30a904ac5ad731e70f19fb05e\\\",\\\"conversation_id\\\":\\\"5c888b59eaf74b0c8a8ce3fbb444beb6\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-31\\\",\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"Pay me.\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"args\\\":\\\"{}\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"content\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"note\\\":\\\"\\\",\\\"handoff\\\":[\\\"front\\\",\\\"cashier\\\"],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"amount\\\\\\\": 5}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":1,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00004\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"seconds\\\":0.007588357999338768,\\\"step\\\":2,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{\\\"front:transfer_to_cashier\\\":[{\\\"args_json\\\":\\\"{}\\\",\\\"result\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\"}]},\\\"denied_calls\\\":{},\\\"uncertain_calls\\\":{},\\\"has_unknown_outcome\\\":false,\\\"queued\\\":[],\\\"progress\\\":{\\\"answers\\\":{},\\\"waiting\\\":{\\\"call_pay\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"amount\\\\\\\":5}\\\",\\\"inner\\\":null}},\\\"changed_args\\\":{},\\\"output_mode\\\":null,\\\"offered\\\":null,\\\"applied\\\":[],\\\"output_refusals\\\":[],\\\"unknown_tool\\\":null,\\\"retried_tools\\\":{},\\\"successful_tools\\\":[]},\\\"workflow\\\":null,\\\"route\\\":[\\\"front\\\",\\\"cashier\\\"]},\\\"fingerprints\\\":{\\\"pay\\\":\\\"420a9a26b23825a1\\\"}}}\",\"_allowed\":[],\"_calls\":[],\"_steps\":[]}}"',NULL,1798685201000);
INSERT INTO "workflow_output" VALUES('1f5753c30a904ac5ad731e70f19fb05e-1','"{\"version\":1,\"value\":{\"id\":\"1f5753c30a904ac5ad731e70f19fb05e\",\"agent\":\"front\",\"status\":\"completed\",\"output\":\"It is on its way.\",\"error_type\":null,\"error\":null,\"usage\":{\"requests\":3,\"tool_calls\":2,\"input_tokens\":30,\"output_tokens\":15,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0.00006\",\"charges\":[],\"gateway\":\"\"}},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:40.818546Z\",\"decisions\":[{\"tool_call_id\":\"call_pay\",\"tool_name\":\"pay\",\"decision\":\"approve\",\"by\":\"lead\",\"at\":\"2026-12-31T02:46:40.877607Z\"}],\"conversation\":\"5c888b59eaf74b0c8a8ce3fbb444beb6\",\"_given_replies\":0,\"_messages\":\"{\\\"version\\\":1,\\\"messages\\\":[{\\\"parts\\\":[{\\\"content\\\":\\\"Pay me.\\\",\\\"kind\\\":\\\"user-prompt\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"args\\\":\\\"{}\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"transfer_to_cashier\\\",\\\"content\\\":\\\"Transferred. You are now the agent ''cashier''. Carry on with the conversation.\\\",\\\"tool_call_id\\\":\\\"call_transfer_to_cashier\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"note\\\":\\\"\\\",\\\"handoff\\\":[\\\"front\\\",\\\"cashier\\\"],\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"args\\\":\\\"{\\\\\\\"amount\\\\\\\": 5}\\\",\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"tool-call\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"tool_calls\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"},{\\\"parts\\\":[{\\\"tool_name\\\":\\\"pay\\\",\\\"content\\\":5,\\\"tool_call_id\\\":\\\"call_pay\\\",\\\"outcome\\\":\\\"success\\\",\\\"reveals\\\":[],\\\"note\\\":\\\"\\\",\\\"kind\\\":\\\"tool-return\\\"}],\\\"kind\\\":\\\"request\\\"},{\\\"parts\\\":[{\\\"content\\\":\\\"It is on its way.\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"text\\\"}],\\\"usage\\\":{\\\"requests\\\":0,\\\"tool_calls\\\":0,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0.00002\\\",\\\"charges\\\":[],\\\"gateway\\\":\\\"\\\"}},\\\"finish_reason\\\":\\\"stop\\\",\\\"provider\\\":\\\"openai-chat\\\",\\\"model_name\\\":\\\"stub\\\",\\\"provider_data\\\":null,\\\"kind\\\":\\\"response\\\"}]}\",\"_pause\":null,\"_allowed\":[],\"_calls\":[{\"id\":\"call_pay\",\"args_json\":\"{\\\"amount\\\":5}\",\"description\":\"Pay.\",\"is_external\":false,\"outcome\":\"ran\",\"message\":\"\"}],\"_steps\":[]}}"',NULL,1798685201000);
INSERT INTO "workflow_output" VALUES('51718087845a4c24a56417dec2041d8e-0','"{\"version\":1,\"value\":{\"id\":\"51718087845a4c24a56417dec2041d8e\",\"agent\":\"review\",\"status\":\"paused\",\"output\":null,\"error_type\":null,\"error\":null,\"usage\":{\"requests\":2,\"tool_calls\":0,\"input_tokens\":20,\"output_tokens\":10,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"bill\":{\"known\":\"0\",\"charges\":[{\"vendor\":\"openai\",\"model\":\"stub\",\"time\":1798685201,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"web_searches\":0},{\"vendor\":\"openai\",\"model\":\"stub\",\"time\":1798685201,\"input_tokens\":10,\"output_tokens\":5,\"cache_read_tokens\":0,\"cache_write_tokens\":0,\"web_searches\":0}],\"gateway\":\"OPENAI_BASE_URL\"}},\"caller\":\"lead\",\"created_at\":\"2026-12-31T02:46:41.923193Z\",\"decisions\":[],\"conversation\":null,\"_given_replies\":0,\"_messages\":null,\"_pause\":\"{\\\"version\\\":1,\\\"paused\\\":{\\\"agent\\\":\\\"review\\\",\\\"prompt\\\":{\\\"body\\\":\\\"Where is a1\\\"},\\\"state\\\":{\\\"run_id\\\":\\\"51718087845a4c24a56417dec2041d8e\\\",\\\"conversation_id\\\":\\\"51718087845a4c24a56417dec2041d8e\\\",\\\"metadata\\\":{},\\\"today\\\":\\\"2026-12-31\\\",\\\"messages\\\":[],\\\"first_new_message\\\":0,\\\"usage\\\":{\\\"requests\\\":2,\\\"tool_calls\\\":0,\\\"input_tokens\\\":20,\\\"output_tokens\\\":10,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"bill\\\":{\\\"known\\\":\\\"0\\\",\\\"charges\\\":[{\\\"vendor\\\":\\\"openai\\\",\\\"model\\\":\\\"stub\\\",\\\"time\\\":1798685201,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"web_searches\\\":0},{\\\"vendor\\\":\\\"openai\\\",\\\"model\\\":\\\"stub\\\",\\\"time\\\":1798685201,\\\"input_tokens\\\":10,\\\"output_tokens\\\":5,\\\"cache_read_tokens\\\":0,\\\"cache_write_tokens\\\":0,\\\"web_searches\\\":0}],\\\"gateway\\\":\\\"OPENAI_BASE_URL\\\"}},\\\"seconds\\\":0.014124386000730738,\\\"step\\\":1,\\\"output_retries\\\":0,\\\"unknown_tool_retries\\\":0,\\\"tool_retries\\\":{},\\\"finished_calls\\\":{},\\\"denied_calls\\\":{},\\\"uncertain_calls\\\":{},\\\"has_unknown_outcome\\\":false,\\\"queued\\\":[],\\\"progress\\\":null,\\\"workflow\\\":{\\\"finished\\\":{\\\"triage\\\":{\\\"does\\\":\\\"agent classify\\\",\\\"value\\\":{\\\"topic\\\":\\\"order\\\",\\\"codes\\\":[\\\"a1\\\"]},\\\"denied\\\":false},\\\"repeat.1.reply\\\":{\\\"does\\\":\\\"agent draft\\\",\\\"value\\\":\\\"It is on its way.\\\",\\\"denied\\\":false}},\\\"waiting\\\":{\\\"first\\\":{\\\"key\\\":\\\"note\\\",\\\"name\\\":\\\"note\\\",\\\"waiting\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"text\\\\\\\":\\\\\\\"one\\\\\\\"}\\\",\\\"inner\\\":null}},\\\"second\\\":{\\\"key\\\":\\\"note\\\",\\\"name\\\":\\\"note\\\",\\\"waiting\\\":{\\\"kind\\\":\\\"approval\\\",\\\"args_json\\\":\\\"{\\\\\\\"text\\\\\\\":\\\\\\\"two\\\\\\\"}\\\",\\\"inner\\\":null}},\\\"agreed\\\":{\\\"key\\\":\\\"ask agreed\\\",\\\"name\\\":\\\"agreed\\\",\\\"waiting\\\":{\\\"kind\\\":\\\"external\\\",\\\"args_json\\\":\\\"{\\\\\\\"question\\\\\\\":\\\\\\\"Send this?\\\\\\\\nIt is on its way.\\\\\\\"}\\\",\\\"inner\\\":null}}},\\\"threads\\\":{},\\\"prompt\\\":\\\"\\\"}},\\\"fingerprints\\\":{\\\"note\\\":\\\"dc1cf1df75687e31\\\",\\\"ask agreed\\\":\\\"\\\"}}}\",\"_allowed\":[],\"_calls\":[],\"_steps\":[{\"path\":\"triage\",\"does\":\"agent classify\",\"state\":\"done\",\"message\":\"\"},{\"path\":\"repeat.1.reply\",\"does\":\"agent draft\",\"state\":\"done\",\"message\":\"\"}]}}"',NULL,1798685202000);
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
INSERT INTO "workflow_status" VALUES('1f5753c30a904ac5ad731e70f19fb05e-0','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798685200000,1798685201000,'agentc-runs-1',NULL,NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798685201000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798685201000,'null',NULL,NULL,0,'agentc','1d4bd439-922e-4f83-a292-c69b1ab04e0a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('1f5753c30a904ac5ad731e70f19fb05e-1','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798685200000,1798685201000,'agentc-runs-1',NULL,NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798685201000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798685201000,'null',NULL,NULL,0,'agentc','a32a3412-5870-4ea3-9543-92913a70dbaf',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('51718087845a4c24a56417dec2041d8e-0','SUCCESS','agentc-leg',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798685201000,1798685202000,'agentc-runs-1',NULL,NULL,NULL,1,'agentc-runs',NULL,NULL,NULL,1798685201000,NULL,0,NULL,NULL,NULL,NULL,'agentc_json',NULL,0,0,1798685202000,'null',NULL,NULL,0,'agentc','95c68e07-4872-4bf6-844f-810c65345f1d',NULL,NULL,NULL,NULL,NULL);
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
CREATE INDEX agentc_runs_by_caller_agent_status_time ON agentc_runs (caller, agent, status, created_at, id);
CREATE INDEX agentc_runs_by_agent_status_time ON agentc_runs (agent, status, created_at, id);
CREATE INDEX agentc_runs_by_status_time ON agentc_runs (status, created_at, id);
CREATE INDEX agentc_runs_by_caller_agent_time ON agentc_runs (caller, agent, created_at, id);
CREATE INDEX agentc_runs_by_time ON agentc_runs (created_at, id);
CREATE INDEX agentc_runs_by_agent_time ON agentc_runs (agent, created_at, id);
CREATE INDEX ix_agentc_conversations_updated_at ON agentc_conversations (updated_at);
CREATE INDEX ix_agentc_notices_due ON agentc_notices (due);
COMMIT;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
