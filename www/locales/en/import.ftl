import-format-delimited = CSV, separated by “{ $delimiter }”
import-format-tabs = Tab-separated values
import-format-json = JSON Lines
import-format-kafka = Kafka messages
import-format-debezium = Debezium changes
import-format-delays = A column of delays

import-in-file = { $file }: { $cause }
import-too-large = The file has { $size }; the limit is { $limit }. Export a sample of the keys.
import-too-much = Together the files have more than { $limit }. Export a sample of the keys.
import-too-many-rows = The file has more than { $limit } rows. Export a sample of the keys.
import-too-many-columns = The file has more than { $limit } columns. Export only those that the table declares.
import-not-text = The file is not { $encoding } text. Choose the encoding that it was saved in, or save it as CSV in UTF-8.
import-cannot-read = The file cannot be read: { $cause }
import-empty = The file has no rows.
import-no-such-table = The job reads no table called { $name }. It reads { $tables }.
import-unknown-option = There is no reading option called “{ $name }”. The options are encoding, delimiter, header, decimal, dates, epoch, zone, unit, arrival, bad-rows and column.NAME.
import-bad-option = “{ $value }” is not a value of the option { $name }.
import-not-declared = { $table } has no column { $name }.
import-no-such-column = The file has no column “{ $name }”.
import-column-needed = The job needs { $name }, and the file has no column of that name. Say which column holds it.
import-column-twice = Several of the file's columns could be { $name }. Say which it is, or rename the others.

import-width = Line { $line } has { $found ->
    [one] { $found } field
   *[other] { $found } fields
} where the table has { $width }: “{ $value }”. Quote any value that holds the separator, or skip the bad rows.
import-open-quote = Line { $line } opens a quote that is never closed: “{ $value }”. Close it, and write a quote within a value as two.
import-not-json = Line { $line } is not a JSON object: “{ $value }”. Correct it, or skip the bad rows.
import-bad-envelope = Line { $line } is a Debezium change with op “{ $op }” and no row to go with it. Remove it, or skip the bad rows.
import-no-before = Line { $line } updates a row without giving the old one, which a changelog needs. In PostgreSQL, set the table's REPLICA IDENTITY to FULL.
import-append-only = Line { $line } updates or deletes a row, but { $table } is declared to take inserts only. Give it a changelog format such as 'debezium-json', or skip the bad rows.
import-unreadable = Line { $line }: { $column } holds “{ $value }”, which cannot be read as { $ty }. Correct it, or skip the bad rows.
import-no-time = Line { $line } has no time in { $column }, so it has no place in the stream. Fill it in, or skip the bad rows.
import-decimal-mark = Line { $line }: “{ $value }” in { $column } could have decimals or be over a thousand. Say whether the decimal mark is a point or a comma.
import-date-order = Line { $line }: “{ $value }” in { $column } could have the day or the month first. Say which.
import-epoch = Line { $line }: “{ $value }” in { $column } is no time between 1990 and 2100, in seconds, milliseconds, microseconds or nanoseconds since 1970. Say what it counts.
import-rounded = Line { $line }: “{ $value }” in { $column } has lost its last digits, as long numbers do in a spreadsheet. Export the file again, and don't save it from a spreadsheet.
import-no-unit = Line { $line }: the delay “{ $value }” has no unit. Say which it is, or put it in the header, as in delay_seconds.
import-not-a-delay = Line { $line }: “{ $value }” is not a delay of up to 400 days, such as 90 s. A file with one column that the table does not have is read as delays.
import-bad-percentile = “{ $value }” is not a percentile with its delay. Write them like this: p50 = 40 s, p99.7 = 30 min.
import-percentiles-fall = p{ $high } must come once, and be at least as long as p{ $low }.
import-follows-nothing = The rows of { $table } follow no other table's, so they have no delay. Give the delays to the table whose rows come second.
import-no-changes = The rows of { $table } have no updates or deletes whose time could be stated.
import-bad-duration = “{ $value }” is not a length of time of up to 60 days, such as 30min or 2d.

import-no-header = The file has no header, so its columns are taken by position.
import-titles = { $count ->
    [one] Line { $line } is a title or a remark, and is not read.
   *[other] { $count } lines, from line { $line } on, are titles or remarks, and are not read.
}
import-skipped = { $count ->
    [one] One bad row is skipped. { $cause }
   *[other] { $count } bad rows are skipped. This is the first. { $cause }
}
import-columns-absent = { $count ->
    [one] The file has no column for { $names }, so it is NULL in every row.
   *[other] The file has no columns for { $names }, so they are NULL in every row.
}
import-tombstones = { $count ->
    [one] One message has no value, and is passed over.
   *[other] { $count } messages have no value, and are passed over.
}
import-blank-delays = { $count ->
    [one] One row has no delay, and is not counted.
   *[other] { $count } rows have no delay, and are not counted.
}
import-clocks-differ = Every arrival time in { $column } is { $lag } or more from its row's own time. Check the time zone of the file, or take no arrival time.
import-in-order = With no arrival time, each row arrives at its own time. None is late, so this file says nothing about the watermark delay.

import-pairs = { $share } of the { $parent } rows have a { $child } row. Half of those come within { $median }, 99% within { $slow }, and the slowest after { $longest }.
import-no-pairs = No { $child } row has the key of a row in { $parent }. Check the key columns, and export the same keys from both tables.
import-little-overlap = The files barely overlap: only { $share } of the { $parent } rows lie within the times of the { $child } file. Export both for the same keys.
import-few-keys = Only { $share } of the { $child } rows have their { $parent } row in the file. If the tables were sampled apart, sample both by key.
import-too-short = The { $child } file is too short for its tail: it covers { $length }, and delays reach { $tail }. Slower rows could not be in it, so any bound looks better than it is.
import-strays =
    { $count ->
        [one] One row of { $table } is dated { $date }, far from all the others. It is left out of the fit.
       *[other] { $count } rows of { $table } have times far from all the others, such as { $date }. They are left out of the fit.
    }
import-backwards = Most { $child } rows come before their { $parent } row: the median delay is { $median }. Check the time zone of each file.
import-too-recent = { $count ->
    [one] One { $parent } row is too recent to judge: its { $child } row may have come after the file ends. The fit and Tune leave it out.
   *[other] { $count } { $parent } rows are too recent to judge: their { $child } rows may have come after the file ends. The fit and Tune leave them out.
}
import-too-early = { $count } { $parent } rows are from before the { $child } file begins. The fit and Tune leave them out.
import-generated = { $table } has no file of rows, so its rows are generated for the keys in the other files.
import-link-rows = The link holds your files, with every row and column in them.
import-link-fitted = The link holds the rates and delays fitted to your data, and none of its rows.

import-cli-pair = “{ $value }” is not of the form { $form }.
import-cli-nothing-to-fit = --fit needs files to fit to. Give them with --data TABLE=FILE.
import-cli-twice = { $table } is given two files. Join them into one.
import-cli-no-file = --read names { $table }, which has no file.
import-cli-option = { $cause } Use --read { $table }:{ $option }={ $values }
import-cli-sampling = This exports the same keys from each table (for PostgreSQL, put double quotes in place of the backticks):

import-open = Your data
import-open-menu = Import rows or delays…
import-source-generated = Replay an export, or type your delays
import-source-replayed = Replaying { $files }
import-source-scaled = Play replays { $files }. Tune runs the generator fitted to them, at production volume
import-source-fitted = Fitted to { $files }
import-source-fitted-elsewhere = Fitted to files that this scenario does not hold.
import-link-include = Put my files in the link
import-link-too-long = Your files are too large for a link. Save the scenario as a file, and send that.
import-not-kept = This browser will not store your files, so a reload would lose them. Save the scenario as a file to keep them.
import-not-found = This browser no longer has your files. The generator that was fitted to them runs instead.

import-title = Your data
import-private = Give any table a file. It is read in this browser, and stays out of links unless you ask.
import-file-for = File for { $table }
import-drop = Drop a file here, or choose one
import-formats = CSV, TSV, JSON Lines, Debezium or a Kafka dump, up to { $limit }
import-percentiles = Or only the delay after { $parent }: drop one column of delays, or type percentiles
import-percentiles-example = p50 = 40 s, p93 = 5 min, p99.7 = 30 min
import-about = { $file } · { $rows ->
    [one] { $rows } row
   *[other] { $rows } rows
} · { $format }
import-replace = Replace
import-remove = Remove the file for { $table }
import-preview = The first rows of { $table }
import-line = Line
import-source-of = Column for { $column }
import-no-column = (none)
import-together = What the files say
import-how = How to use the files
import-replay = Replay the rows
import-replay-meaning = Exactly as they are
import-fit = Fit the generator
import-fit-meaning = Their rate and delays, with every knob
import-cancel = Cancel
import-use = Use this data
import-sampling = SQL for a fair export
import-sampling-meaning = It takes the same one key in 256 from each table, and only rows that are old enough to have their partners.
import-dialect = Database
import-dialect-backticks = MySQL, Spark
import-dialect-double = PostgreSQL
import-copy = Copy

import-options = Times, numbers and layout
import-automatic = Automatic
import-option-arrival = Arrival time
import-no-arrival = The row's own time
import-option-zone = Time zone of the file
import-zone-example = As the job's
import-option-dates = Dates
import-day-first = Day first: 31/01
import-month-first = Month first: 01/31
import-option-epoch = Times as numbers
import-option-unit = Unit of the delays
import-nanoseconds = Nanoseconds
import-microseconds = Microseconds
import-milliseconds = Milliseconds
import-seconds = Seconds
import-minutes = Minutes
import-hours = Hours
import-days = Days
import-serial = Spreadsheet days
import-option-decimal = Decimal mark
import-point = Point: 1,234.5
import-comma = Comma: 1.234,5
import-option-delimiter = Separator
import-tab = Tab
import-option-header = Line of the header
import-header-example = Automatic; 0 for none
import-option-encoding = Encoding
import-option-bad-rows = Bad rows
import-stop = Stop at the first
import-skip = Skip and count them
