PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO session_message VALUES('msg_2d6c20b9e001IkZLCbOscKChk5','ses_d293dfe57ffeQ1jDNASfpQ2y7r','user',5,1798899371453,1798899371454,'{"time":{"created":1798899371453},"text":"go","files":[]}');
INSERT INTO session_message VALUES('msg_2d6c20de7001pfezSXZBgw7yu2','ses_d293dfe57ffeQ1jDNASfpQ2y7r','assistant',6,1798899371528,1798899371675,'{"time":{"created":1798899371528,"streamed":1798899371606,"completed":1798899371670},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"tool","id":"call_33307_1","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"true"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798899371582,"ran":1798899371596,"completed":1798899371658}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c20eb3001bRvAxmz005uoNT','ses_d293dfe57ffeQ1jDNASfpQ2y7r','assistant',13,1798899371724,1798899372496,'{"time":{"created":1798899371724,"streamed":1798899371802,"completed":1798899372492},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"tool","id":"call_33307_2","name":"subagent","executed":false,"state":{"status":"completed","input":{"description":"child","agent":"general","prompt":"CHILD"},"content":[{"type":"text","text":"<subagent sessionID=\"ses_d293df063fferQFBB1R1pBQHXe\" state=\"completed\">\nFinished.\n</subagent>"}],"metadata":{"sessionID":"ses_d293df063fferQFBB1R1pBQHXe","status":"completed","truncated":false}},"time":{"created":1798899371759,"ran":1798899371787,"completed":1798899372485}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c210320018GCaXY6pwdAJiM','ses_d293df063fferQFBB1R1pBQHXe','user',4,1798899372148,1798899372159,'{"time":{"created":1798899372148},"text":"You are a subagent spawned by another session.\nCHILD"}');
INSERT INTO session_message VALUES('msg_2d6c210900019oDjuRNOzuY22R','ses_d293df063fferQFBB1R1pBQHXe','assistant',5,1798899372199,1798899372328,'{"time":{"created":1798899372199,"streamed":1798899372271,"completed":1798899372327},"agent":"general","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"tool","id":"call_33307_3","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"true"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798899372235,"ran":1798899372269,"completed":1798899372315}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c2114e001JJdBTPQR6dzDW3','ses_d293df063fferQFBB1R1pBQHXe','assistant',12,1798899372394,1798899372462,'{"time":{"created":1798899372394,"streamed":1798899372453,"completed":1798899372461},"agent":"general","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"text","text":"Finished."}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c211b6001RmbuNrXTAz5RfZ','ses_d293df063fferQFBB1R1pBQHXe','idle',17,1798899372470,1798899372473,'{"time":{"created":1798899372470},"outcome":"succeeded"}');
INSERT INTO session_message VALUES('msg_2d6c211ed001VY7JZtvCuVii8D','ses_d293dfe57ffeQ1jDNASfpQ2y7r','assistant',20,1798899372549,1798899372613,'{"time":{"created":1798899372549,"streamed":1798899372596,"completed":1798899372602},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"text","text":"Finished."}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c2124c001VaE05K3uivHsg9','ses_d293dfe57ffeQ1jDNASfpQ2y7r','idle',25,1798899372620,1798899372621,'{"time":{"created":1798899372620},"outcome":"succeeded"}');
INSERT INTO session_message VALUES('msg_2d6c221ea001T86QYPJ0dux4gs_5','ses_d293de472ffe9g03vaIuhmG4qW','user',5,1798899371453,1798899371454,'{"time":{"created":1798899371453},"text":"go","files":[]}');
INSERT INTO session_message VALUES('msg_2d6c221ea001T86QYPJ0dux4gs_6','ses_d293de472ffe9g03vaIuhmG4qW','assistant',6,1798899371528,1798899371675,'{"time":{"created":1798899371528,"streamed":1798899371606,"completed":1798899371670},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"tool","id":"call_33307_1","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"true"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798899371582,"ran":1798899371596,"completed":1798899371658}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c221ea001T86QYPJ0dux4gs_13','ses_d293de472ffe9g03vaIuhmG4qW','assistant',13,1798899371724,1798899372496,'{"time":{"created":1798899371724,"streamed":1798899371802,"completed":1798899372492},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"tool","id":"call_33307_2","name":"subagent","executed":false,"state":{"status":"completed","input":{"description":"child","agent":"general","prompt":"CHILD"},"content":[{"type":"text","text":"<subagent sessionID=\"ses_d293df063fferQFBB1R1pBQHXe\" state=\"completed\">\nFinished.\n</subagent>"}],"metadata":{"sessionID":"ses_d293df063fferQFBB1R1pBQHXe","status":"completed","truncated":false}},"time":{"created":1798899371759,"ran":1798899371787,"completed":1798899372485}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c221ea001T86QYPJ0dux4gs_20','ses_d293de472ffe9g03vaIuhmG4qW','assistant',20,1798899372549,1798899372613,'{"time":{"created":1798899372549,"streamed":1798899372596,"completed":1798899372602},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"text","text":"Finished."}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c221ea001T86QYPJ0dux4gs_25','ses_d293de472ffe9g03vaIuhmG4qW','idle',25,1798899372620,1798899372621,'{"time":{"created":1798899372620},"outcome":"succeeded"}');
INSERT INTO session_message VALUES('msg_2d6c224e90013hxCwyJy7YCO5Z','ses_d293de472ffe9g03vaIuhmG4qW','user',28,1798899377989,1798899377990,'{"time":{"created":1798899377989},"text":"again","files":[]}');
INSERT INTO session_message VALUES('msg_2d6c227780015vaowayIqha5OS','ses_d293de472ffe9g03vaIuhmG4qW','assistant',29,1798899378063,1798899378357,'{"time":{"created":1798899378063,"streamed":1798899378339,"completed":1798899378353},"agent":"build","model":{"id":"glm-5.3","providerID":"zai-coding-plan"},"content":[{"type":"text","text":"Finished."}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":6,"output":3,"reasoning":2,"cache":{"read":4,"write":0}}}');
INSERT INTO session_message VALUES('msg_2d6c228b8001bSPzpN8a2jP6MO','ses_d293de472ffe9g03vaIuhmG4qW','idle',34,1798899378360,1798899378376,'{"time":{"created":1798899378360},"outcome":"succeeded"}');
CREATE TABLE `session_v2` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `fork_session_id` text,
          `fork_boundary` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text,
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
          `time_busy` integer,
          `time_idle` integer,
          `time_viewed` integer,
          `idle_outcome` text,
          `time_compacting` integer,
          `time_archived` integer,
          `time_suspended` integer,
          `resume_attempts` integer DEFAULT 0 NOT NULL,
          CONSTRAINT `fk_session_v2_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO session_v2 VALUES('ses_d293dfe57ffeQ1jDNASfpQ2y7r','211385698ea06e39287614adbd7234597eb3daaa',NULL,NULL,NULL,NULL,'neon-meadow','/home/dev/project','','test','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,18,9,6,12,0,NULL,NULL,NULL,NULL,1798899370677,1798899372602,1798899371393,1798899372620,NULL,'succeeded',NULL,NULL,NULL,0);
INSERT INTO session_v2 VALUES('ses_d293df063fferQFBB1R1pBQHXe','211385698ea06e39287614adbd7234597eb3daaa',NULL,'ses_d293dfe57ffeQ1jDNASfpQ2y7r',NULL,NULL,'stellar-forest','/home/dev/project','','child','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,12,6,4,8,0,NULL,NULL,'general',NULL,1798899372063,1798899372461,1798899372107,1798899372470,NULL,'succeeded',NULL,NULL,NULL,0);
INSERT INTO session_v2 VALUES('ses_d293de472ffe9g03vaIuhmG4qW','211385698ea06e39287614adbd7234597eb3daaa',NULL,NULL,'ses_d293dfe57ffeQ1jDNASfpQ2y7r','{"type":"through","messageID":"msg_2d6c2124c001VaE05K3uivHsg9"}','lucky-wizard','/home/dev/project','','test (fork #1)','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,6,3,2,4,0,NULL,NULL,NULL,NULL,1798899376618,1798899378353,1798899377915,1798899378360,NULL,'succeeded',NULL,NULL,NULL,0);
COMMIT;
