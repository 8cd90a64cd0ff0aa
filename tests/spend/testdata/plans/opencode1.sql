PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO message VALUES('msg_2d6c18fae0017DCZgDD1XA0Eb7','ses_d293e7141ffeqVFenunbb4FY8P',1798899339182,1798899343773,'{"role":"user","time":{"created":1798899339182},"agent":"build","model":{"providerID":"zai-coding-plan","modelID":"glm-5.3"},"summary":{"diffs":[]}}');
INSERT INTO message VALUES('msg_2d6c199c90018Q9OCiQfPoD9O0','ses_d293e7141ffeqVFenunbb4FY8P',1798899341769,1798899343350,'{"parentID":"msg_2d6c18fae0017DCZgDD1XA0Eb7","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899341769,"completed":1798899343349},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2d6c19ffd001D06fq6aeY1434R','ses_d293e7141ffeqVFenunbb4FY8P',1798899343357,1798899343734,'{"parentID":"msg_2d6c18fae0017DCZgDD1XA0Eb7","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343357,"completed":1798899343733},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2d6c1a07b001dw01uzm49a6MU4','ses_d293e5f96ffePQkaILOk5xHhMn',1798899343486,1798899343758,'{"role":"user","time":{"created":1798899343486},"agent":"general","model":{"providerID":"zai-coding-plan","modelID":"glm-5.3"},"summary":{"diffs":[]}}');
INSERT INTO message VALUES('msg_2d6c1a0a4001o6Di0un0G8vflT','ses_d293e5f96ffePQkaILOk5xHhMn',1798899343524,1798899343625,'{"parentID":"msg_2d6c1a07b001dw01uzm49a6MU4","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343524,"completed":1798899343624},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2d6c1a10f001uWY4UqFe80hlqm','ses_d293e5f96ffePQkaILOk5xHhMn',1798899343631,1798899343695,'{"parentID":"msg_2d6c1a07b001dw01uzm49a6MU4","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343631,"completed":1798899343695},"finish":"stop"}');
INSERT INTO message VALUES('msg_2d6c1a17a001O33qCFSK2eqAsj','ses_d293e7141ffeqVFenunbb4FY8P',1798899343738,1798899343810,'{"parentID":"msg_2d6c18fae0017DCZgDD1XA0Eb7","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343738,"completed":1798899343809},"finish":"stop"}');
INSERT INTO message VALUES('msg_2d6c1aff2001QAE7kx0yLy24dl','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899339182,1798899347447,'{"role":"user","time":{"created":1798899339182},"agent":"build","model":{"providerID":"zai-coding-plan","modelID":"glm-5.3"},"summary":{"diffs":[]}}');
INSERT INTO message VALUES('msg_2d6c1affc001eGY9M1SGHFbPRP','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899341769,1798899347460,'{"parentID":"msg_2d6c1aff2001QAE7kx0yLy24dl","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899341769,"completed":1798899343349},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2d6c1b12b001RCZSfB4o5UOVFy','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899343357,1798899347761,'{"parentID":"msg_2d6c1aff2001QAE7kx0yLy24dl","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343357,"completed":1798899343733},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2d6c1b149001mPeu4kQZXCfhEB','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899343738,1798899347788,'{"parentID":"msg_2d6c1aff2001QAE7kx0yLy24dl","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899343738,"completed":1798899343809},"finish":"stop"}');
INSERT INTO message VALUES('msg_2d6c1b1b50019iu4jHm406YmFh','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899347893,1798899350175,'{"role":"user","time":{"created":1798899347893},"agent":"build","model":{"providerID":"zai-coding-plan","modelID":"glm-5.3"},"summary":{"diffs":[]}}');
INSERT INTO message VALUES('msg_2d6c1ba6a001DhnTdEu6heCg05','ses_d293e5029ffeSx8IeFEIx9eu1k',1798899350122,1798899351078,'{"parentID":"msg_2d6c1b1b50019iu4jHm406YmFh","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/project","root":"/"},"cost":0,"tokens":{"total":15,"input":6,"output":3,"reasoning":2,"cache":{"write":0,"read":4}},"modelID":"glm-5.3","providerID":"zai-coding-plan","time":{"created":1798899350122,"completed":1798899351072},"finish":"stop"}');
CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO session VALUES('ses_d293e7141ffeqVFenunbb4FY8P','global',NULL,NULL,'swift-wolf','/home/dev/project','tmp/TestRealOpenCodeopencode1_is_counted_through_a_subagent_and_a_f696186323/001/project','test','1.19.5',NULL,0,0,0,NULL,NULL,0.0,18,9,6,12,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"glm-5.3","providerID":"zai-coding-plan","variant":"default"}',1798899338942,1798899343885,NULL,NULL);
INSERT INTO session VALUES('ses_d293e5f96ffePQkaILOk5xHhMn','global',NULL,'ses_d293e7141ffeqVFenunbb4FY8P','happy-nebula','/home/dev/project','tmp/TestRealOpenCodeopencode1_is_counted_through_a_subagent_and_a_f696186323/001/project','child (@general subagent)','1.19.5',NULL,0,0,0,NULL,NULL,0.0,12,6,4,8,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"},{"permission":"task","pattern":"*","action":"deny"}]','general','{"id":"glm-5.3","providerID":"zai-coding-plan","variant":"default"}',1798899343465,1798899343753,NULL,NULL);
INSERT INTO session VALUES('ses_d293e5029ffeSx8IeFEIx9eu1k','global',NULL,NULL,'nimble-cabin','/home/dev/project','tmp/TestRealOpenCodeopencode1_is_counted_through_a_subagent_and_a_f696186323/001/project','test (fork #1)','1.19.5',NULL,0,0,0,NULL,NULL,0.0,24,12,8,16,0,NULL,NULL,'build','{"id":"glm-5.3","providerID":"zai-coding-plan","variant":"default"}',1798899347417,1798899351146,NULL,NULL);
COMMIT;
