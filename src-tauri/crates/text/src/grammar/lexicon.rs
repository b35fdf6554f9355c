//! The English word lists that stand in for a part-of-speech tagger.

/// Words that open a noun phrase.
pub const DETERMINERS: &str = "a an the each every all any no this its their our your my";

pub const PREPOSITIONS: &str =
    "of for on in from with per into onto via as at about over under through without";

/// Function words that the general list of stop words lacks, as a search has use for them.
pub const FILLERS: &str = "always never don doesn didn isn aren won cannot ll ve re d m even still instead rather \
    again already now often sometimes usually via per onto without within whenever unless since during against \
    between another less like etc e g vs";

pub const BE: &str = "is are was were be been being get gets got";

pub const NEGATIONS: &str = "never not don doesn didn isn aren cannot no nor";

/// Verbs for what an engineer or a program does on purpose, in their base form.
pub const ACTIONS: &str = "acquire add allow append apply archive ask assert assign attach avoid back batch bind \
    block buffer build bump bundle cache call cancel cap catch check checksum choose chunk clamp clean clear clone \
    close coalesce collect commit compare compile compress compute configure confirm convert copy count create \
    debounce declare decode dedupe deduplicate defer define delay delete deploy derive detect disable discard \
    document download drain drop emit enable encode encrypt enforce ensure escape evict exclude expire export \
    extract fall fetch filter flush follow force format freeze fsync gate generate give group guard handle hash \
    hide hold ignore import include increase index inject insert inspect install invalidate isolate keep key label \
    limit link lint load lock log lower make mark mask measure merge migrate mirror mock monitor mount move name \
    normalise normalize notify open order pad page paginate parse pass pause persist pick pin poll pool post \
    precompute prefer prefetch prefix prevent print process profile prune publish pull purge push put query queue \
    quote raise read rebase rebuild reconnect record redact reduce refresh refuse register reject release reload \
    remove rename render renew reopen replace replay report request require reserve reset resolve restart restore \
    resume retry return reuse revert review rewrite roll rotate round route run sample sanitise sanitize save scan \
    schedule scope seed send separate serialise serialize serve set shard share ship show sign skip sleep snapshot \
    sort spawn split squash stage stamp start stop store stream strip stub swap switch sync tag take test throttle \
    track treat trim truncate turn update upgrade upload use validate vendor verify version wait warm warn watch \
    wrap write";

/// Past forms that the stemmer does not take back to their verb.
pub const IRREGULAR: [(&str, &str); 20] = [
    ("built", "build"),
    ("caught", "catch"),
    ("chose", "choose"),
    ("chosen", "choose"),
    ("froze", "freeze"),
    ("frozen", "freeze"),
    ("gave", "give"),
    ("given", "give"),
    ("held", "hold"),
    ("hidden", "hide"),
    ("kept", "keep"),
    ("made", "make"),
    ("ran", "run"),
    ("rebuilt", "rebuild"),
    ("rewritten", "rewrite"),
    ("sent", "send"),
    ("taken", "take"),
    ("took", "take"),
    ("written", "write"),
    ("wrote", "write"),
];

/// Words which say that something went wrong. They match by stem.
pub const TROUBLES: &str = "abort bloat bottleneck break broke broken clash collide collision conflict \
    contention corrupt crash deadlock denied die disconnect downtime drift duplicate error exceed exhaust expensive fail failure flake \
    flaky flicker flood freeze froze garbled hang hung inconsistent incorrect intermittent invalid jank kill lag \
    leak lose loss lost mismatch missing mojibake oom outage overflow overload overwhelm panic race \
    runaway skew slow sluggish spam spike stale stall stampede starve storm stuck stutter thrash throttle timeout \
    too truncated twice unavailable unbounded unexpected unreachable unreliable unresponsive unstable wrong";
