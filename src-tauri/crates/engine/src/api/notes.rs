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
        let (notes, mut problems) = (&library.notes, library.problems);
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
        let listed = notes.iter().chain(&library.insights).enumerate().map(|(i, note)| ListedNote {
            note: note.view(),
            links: note.links.clone(),
            score: scores.get(i).copied(),
            related: options.related.map(|most| related(i, most)),
            position: positions.get(i).copied(),
        });
        let mut listed: Vec<ListedNote> = listed.collect();
        // A log is listed in its own order, though the notes of one minute are compared by their arrival.
        let (written, insights) = listed.split_at_mut(notes.len());
        for run in [written, insights]
            .into_iter()
            .flat_map(|it| it.chunk_by_mut(|a, b| a.note.source == b.note.source))
        {
            run.sort_by_key(|it| if let Place::Log { offset } = it.note.place { offset } else { 0 });
        }
        Listing { notes: listed, problems }
    }
}
