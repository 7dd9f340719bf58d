scenario-title = { $title }
scenario-untitled = Your job
scenario-newer = This scenario is in format { $version }, and this JoinLab reads format { $known }. Open it in a newer JoinLab.
scenario-too-large = A scenario can be at most { $limit }.
scenario-bad-file = This is not a valid scenario file. Line { $line }: { $cause }
scenario-not-a-link = This is not a link to a scenario: the part after # should begin with “v1.”.
scenario-damaged-link = This link is damaged or was cut short. Ask for it again, or for the scenario as a file.
scenario-unreadable-link = This link was probably made by a newer JoinLab: { $cause }
scenario-link-too-long = The link would be longer than { $limit } characters. Save the scenario as a file instead.
scenario-computes-with-secret = There is no link, because line { $line } of the SQL computes with an address that has a password or a token in it. Leaving that out would change the result. Put a made-up value such as ****** in its place.

run-event-limit = The run stopped at its limit of { $limit } events. The figures cover it up to there. Lower the rate or the duration.
run-state-limit = The run stopped after { $events } events, with more than { $limit } rows in state or on their way. The figures cover it up to there. Bound the state, or lower the rate.
run-output-limit = The run stopped after { $events } events, at its limit of { $limit } output rows. The figures cover it up to there. Check that the join key is specific enough.
