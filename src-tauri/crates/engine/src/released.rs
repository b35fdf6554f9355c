//! The paths under which release 0.1 offered what now lives in other crates.

pub use helix_bg_insight::{corpus, map, similarity};

pub mod code {
    pub use helix_bg_code::{
        ChangeKind, Chosen, CodeFacts, Repository, Respelled, look_up, usual_repositories,
    };
    pub use helix_bg_core::checkout::head_stamp;

    pub mod git {
        pub use helix_bg_code::git::line_times;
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
    pub use helix_bg_text::{sentences, words};

    pub use crate::diff::diff;

    pub mod grammar {
        use std::ops::Range;

        pub use helix_bg_text::grammar::*;
        use rustc_hash::FxHashMap;

        /// Numbers the stems of the texts that it reads, from 0.
        #[derive(Default)]
        pub struct Vocabulary(FxHashMap<Stem, Stem>);

        impl Vocabulary {
            /// The sentences of `text` outside code blocks.
            pub fn read(&mut self, text: &str) -> Vec<Sentence> {
                let sentences = helix_bg_text::analyse(text).sentences.into_iter();
                sentences.map(|sentence| self.renumbered(sentence)).collect()
            }

            /// Reads one range of `text` as a sentence.
            pub fn sentence(&mut self, text: &str, range: Range<usize>) -> Sentence {
                self.renumbered(Sentence::of(text, range))
            }

            /// How many stems it has numbered.
            pub fn size(&self) -> usize {
                self.0.len()
            }

            fn renumbered(&mut self, mut sentence: Sentence) -> Sentence {
                for token in &mut sentence.tokens {
                    let next = self.0.len() as Stem;
                    token.word.stem = *self.0.entry(token.word.stem).or_insert(next);
                }
                sentence
            }
        }
    }
}

pub mod wording {
    pub use helix_bg_core::model::OutOfTime;
    pub use helix_bg_insight::wording::word_findings;
}
