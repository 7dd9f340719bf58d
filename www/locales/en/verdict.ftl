## Why there is none

verdict-stopped = The run stopped at a limit before its end.
verdict-too-many-rows = The sink holds over { $limit } rows. Shorten the run.
verdict-too-much-input = The input takes too much memory to keep. Shorten the run.
verdict-no-sample = The run has over { $limit } events, and the job mixes rows of different keys, so no sample can stand for it. Shorten the run.
