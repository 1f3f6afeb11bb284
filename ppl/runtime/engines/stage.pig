-- One stage of a job. The driver starts this script once for each stage.
--
-- Each line of tasks.tsv describes a task: a range of the stage's rows. ppl-worker reads those rows
-- from the run folder, processes them and commits its own parts there. No value or path of the
-- user's passes through this text. The parameters are:
--   folder  a new folder for the script's own files
--   width   how many tasks may run at once

SET job.name '$folder';
-- A second attempt beside the first would repeat side effects.
SET mapreduce.map.speculative false;
SET mapreduce.reduce.speculative false;
-- STREAM reports no progress, so a slow tool would be taken for a hung task.
SET mapreduce.task.timeout 0;
-- Local mode would otherwise run one reducer at a time, and look for its end every five seconds.
SET mapreduce.local.reduce.tasks.maximum $width;
SET pig.jobcontrol.sleep 100;

DEFINE run_tasks `sh ppl-worker` SHIP('ppl-worker');

fs -mkdir -p $folder
fs -copyFromLocal tasks.tsv $folder/tasks

tasks = LOAD '$folder/tasks' AS (slot:int, number:int, first:long, stop:long, what:chararray);

-- Each slot goes to a reducer of its own, which runs its tasks in order.
slots = GROUP tasks BY slot PARALLEL $width;
queued = FOREACH slots {
    in_order = ORDER tasks BY number;
    GENERATE FLATTEN(in_order);
};
receipts = STREAM queued THROUGH run_tasks;

-- The driver fails the run if a task has no result. A JOIN here would take two more jobs.
STORE receipts INTO '$folder/receipts';

fs -getmerge $folder/receipts receipts.tsv
fs -rm -r -skipTrash $folder
