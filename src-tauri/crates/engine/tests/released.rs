//! Every public item of release 0.1 is still at its path. The test is that this compiles.

#![expect(unused_imports, reason = "the items are only named")]

mod announce {
    use helix_bg_engine::announce::{Announcement, announcement, worthy};
}

mod api {
    use helix_bg_engine::api::{
        Acceptance, ActionView, Api, Choice, Diff, Finding, Library, ListedNote, Listing, ListingOptions,
        Overview, Pass, Preview, Scope, SourceView, Stats, Status, WordedBy, Write, diagnose,
    };
}

mod cache {
    use helix_bg_engine::cache::Cache;
}

mod check {
    use helix_bg_engine::check::{Finding, Report, Rule, run};
}

mod code {
    use helix_bg_engine::code::{
        ChangeKind, Chosen, CodeFacts, Repository, Respelled, head_stamp, look_up, usual_repositories,
    };
}

mod code_git {
    use helix_bg_engine::code::git::{line_times, root_of};
}

mod config {
    use helix_bg_engine::config::{
        App, Config, Findings, ModelSettings, Notifications, Project, Schedule, Sources,
    };
}

mod corpus {
    use helix_bg_engine::corpus::{Corpus, Oracle};
}

mod detect {
    use helix_bg_engine::detect::{DETECTORS, Detector, Needs, narrow};
}

mod detect_quality {
    use helix_bg_engine::detect::quality::{Score, detect, scores};
}

mod dirs {
    use helix_bg_engine::dirs::{Dirs, create_private};
}

mod export {
    use helix_bg_engine::export::{Exported, vault};
}

mod finding {
    use helix_bg_engine::finding::{
        Action, Draft, Edit, Entry, Evidence, Field, FieldKind, Hunk, INSIGHTS_TOPIC, Key, Kind, Mark,
        Revision, Term, TermUse, TopicSide,
    };
}

mod hash {
    use helix_bg_engine::hash::{Hash, hex, of};
}

mod lock {
    use helix_bg_engine::lock::{attempt, exclusive, is_held, poll};
}

mod map {
    use helix_bg_engine::map::layout;
}

mod model {
    use helix_bg_engine::model::{Author, Embedder, Judge, Models, Prompt, Skipped, Verdict};
}

mod note {
    use helix_bg_engine::note::{Note, NoteId, NoteView, Origin, Place, SESSION_GAP, Target};
}

mod problem {
    use helix_bg_engine::problem::{Problem, ProblemKind};
}

mod progress {
    use helix_bg_engine::progress::{Progress, Report};
}

mod recall {
    use helix_bg_engine::recall::{
        Answer, Brief, Card, DEFAULT_TOKENS, Delivered, Doubt, Found, Index, Miss, Prepared, Query, Reader,
        Scope, Verdict, Visit, Warning, mark, open_private, prepare, refresh,
    };
}

mod recall_quote {
    use helix_bg_engine::recall::quote::{
        AS_DATA, BYTES_PER_TOKEN, Served, block, inline, is_hidden, pack, quoted,
    };
}

mod schedule {
    use helix_bg_engine::schedule::{Paused, Probes, Wait, decide};
}

mod similarity {
    use helix_bg_engine::similarity::{
        Group, Neighbour, Similarity, TermId, Terms, Vectors, dot, mean, model_input,
    };
}

mod source {
    use helix_bg_engine::source::{LARGEST_NOTE, MOST_NOTES, Reading, Source, SourceKind, file_stamp};
}

mod source_helix {
    use helix_bg_engine::source::helix::{
        Plan, Repair, Writer, activity_files, discover, log_path, minute_of, read, repair,
    };
}

mod source_helix_log {
    use helix_bg_engine::source::helix::log::{
        Entry, HEADER, LARGEST_LOG, LONGEST_TOPIC, Log, Record, encode_delete,
    };
}

mod source_markdown {
    use helix_bg_engine::source::markdown::{
        DeadLink, Fault, FaultKind, LOADED_BYTES, LOADED_LINES, Plan, Writer, discover, read, stamp,
    };
}

mod source_write {
    use helix_bg_engine::source::write::{Change, Changed, Plan, Raced, Request, Side, Writer};
}

mod text {
    use helix_bg_engine::text::{count, diff, headline, shorten, slug};
}

mod text_encoding {
    use helix_bg_engine::text::encoding::{Encoding, Splice, decode};
}

mod text_grammar {
    use helix_bg_engine::text::grammar::{
        Bond, Class, Form, Sentence, Stem, Token, Vocabulary, Word, base_verb, overlap, stems,
    };
}

mod text_secrets {
    use helix_bg_engine::text::secrets::{REDACTED, Secret, find, mask};
}

mod text_sentences {
    use helix_bg_engine::text::sentences::{code, sentences};
}

mod text_words {
    use helix_bg_engine::text::words::{
        NUMBERS, before_address, is_english, is_stop_word, is_unspaced, parts, stem, terms, words,
    };
}

mod wording {
    use helix_bg_engine::wording::{OutOfTime, word_findings};
}
