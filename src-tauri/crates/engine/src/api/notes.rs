//! The notes as read, for listing and for the map.

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::model::Models;
use helix_bg_core::note::Place;
use helix_bg_core::progress::Report;
use helix_bg_insight::detect::quality;
use helix_bg_insight::map;
use helix_bg_insight::similarity::{Similarity, Vectors};

use super::{Api, Library, ListedNote, Listing, ListingOptions, Scope};

impl Api {
    /// Every note with its score. Only related notes and the map make it embed what is new.
    pub fn notes(
        &self,
        scope: &Scope,
        options: &ListingOptions,
        models: Models,
        report: Report,
    ) -> Result<Listing> {
        Ok(self.listing(self.library(scope)?, options, false, models, report))
    }

    /// The same for notes that have been read, such as those of [`Self::library_as_of`].
    pub fn listing(
        &self,
        library: Library,
        options: &ListingOptions,
        only_close: bool,
        models: Models,
        report: Report,
    ) -> Listing {
        let cache = Cache::open(&self.dirs.cache);
        let (notes, mut problems) = (&library.notes, library.problems.clone());
        let embeds = !options.cached && (options.related.is_some() || options.map);
        let vectors = match models.embedder {
            Some(mut embedder) if embeds => Vectors::embed(notes, embedder.as_mut(), &cache, report),
            Some(embedder) => Vectors::cached(notes, &embedder.key(), &cache),
            None => Vectors::default(),
        };
        if embeds {
            problems.extend(models.problems.into_iter().chain(vectors.problems.clone()));
        }
        let similarity = Similarity::build(notes, vectors, &cache, report);
        let scores = quality::scores(notes, &similarity);
        let positions = if options.map { map::layout(&similarity, notes.len()) } else { Vec::new() };
        let related = |i: usize, most: usize| match i < notes.len() {
            true => {
                let is_wanted = |&near: &usize| !only_close || similarity.are_close(i, near);
                let wanted = similarity.see_also(i).into_iter().filter(is_wanted);
                wanted.take(most).map(|near| notes[near].id.clone()).collect()
            }
            false => Vec::new(),
        };
        let listed = listed(&library, |i, note| ListedNote {
            score: scores.get(i).copied(),
            related: options.related.map(|most| related(i, most)),
            position: positions.get(i).copied(),
            ..note
        });
        Listing { notes: listed, problems }
    }
}

/// The notes with no scores, for which none has to be compared.
impl From<Library> for Listing {
    fn from(library: Library) -> Self {
        Self { notes: listed(&library, |_, note| note), problems: library.problems }
    }
}

/// `complete` is given each note with its index in the library.
fn listed(library: &Library, complete: impl Fn(usize, ListedNote) -> ListedNote) -> Vec<ListedNote> {
    let bare = library.notes.iter().chain(&library.insights).map(|note| ListedNote {
        note: note.view(),
        links: note.links.clone(),
        score: None,
        related: None,
        position: None,
    });
    let mut listed = Vec::from_iter(bare.enumerate().map(|(i, note)| complete(i, note)));
    // A log is listed in its own order, though the notes of one minute are compared by their arrival.
    let (written, insights) = listed.split_at_mut(library.notes.len());
    for run in
        [written, insights].into_iter().flat_map(|it| it.chunk_by_mut(|a, b| a.note.source == b.note.source))
    {
        run.sort_by_key(|it| if let Place::Log { offset } = it.note.place { offset } else { 0 });
    }
    listed
}
