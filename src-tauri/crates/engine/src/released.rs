//! The paths under which release 0.1 offered what now lives in other crates.

pub use helix_bg_insight::{corpus, map, similarity};

pub mod code {
    pub use helix_bg_code::{
        ChangeKind, Chosen, CodeFacts, Repository, Respelled, look_up, usual_repositories,
    };
    pub use helix_bg_core::checkout::head_stamp;

    pub mod git {
        pub use helix_bg_code::git::{line_times, program};
        pub use helix_bg_core::checkout::root_of;
    }
}

pub mod detect {
    pub use helix_bg_insight::detect::{DETECTORS, Detector, Needs, narrow, quality};
}

pub mod source {
    pub use helix_bg_core::source::{LARGEST_NOTE, MOST_NOTES, Source, SourceKind, file_stamp};
    pub use helix_bg_sources::{Reading, helix, write};

    pub mod markdown {
        pub use helix_bg_core::fault::{DeadLink, Fault, FaultKind};
        pub use helix_bg_core::source::files::{LOADED_BYTES, LOADED_LINES, stamp};
        pub use helix_bg_sources::discovery::discover;
        pub use helix_bg_sources::markdown::{Plan, Writer, read};
    }
}

pub mod text {
    pub use helix_bg_core::phrase::{count, headline, shorten, slug};
    pub use helix_bg_core::{encoding, secrets};
    pub use helix_bg_text::{grammar, sentences, words};

    pub use crate::diff::diff;
}

pub mod wording {
    pub use helix_bg_core::model::OutOfTime;
    pub use helix_bg_insight::wording::word_findings;
}
