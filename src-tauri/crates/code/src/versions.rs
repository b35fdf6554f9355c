//! Whether the manifests still give the version that a note does.
//!
//! A repository pins one thing in many places, and a note may mean any of them. So a version is wrong only when
//! no pin agrees with it.

use helix_bg_text::lexicon::among;

use super::change::{self, Change, ChangeKind, Respelling, Verdict};
use super::history::{File, Step};
use super::manifest::{self, Manifest, Pin, PinKind};
use super::manifests::{self, Manifests, Parsed};
use super::number::Number;
use super::reference::Version;
use super::role;

/// Their clients are packages of the same name, with other numbers.
const SERVERS: &str = "postgres mysql mariadb redis mongo elasticsearch sqlite";

/// A version that a pin gave at `step`, and has left.
pub fn check(manifests: &Manifests, version: &Version, step: Step) -> Verdict {
    let Some(pinned) = Pinned::of(manifests, version) else { return Verdict::Unknown };
    if pinned.agrees() {
        return Verdict::Intact;
    }
    let locks = pinned.is_locked().then(|| manifests.at(step, true)).into_iter().flatten();
    let mut then = manifests.changed_at(step).chain(locks).filter(|(file, _)| !role::is_aside(&file.path));
    then.find_map(|old| pinned.left(&old, step)).map_or(Verdict::Unknown, Verdict::from)
}

/// A version that is older than all that the manifests give, whenever the line was written.
pub fn too_old(manifests: &Manifests, version: &Version, step: Step) -> Option<Change> {
    let pinned = Pinned::of(manifests, version)?;
    let is_server = among(SERVERS, pinned.subject);
    let is_client = |file: &File, pin: &Pin| {
        is_server && (pin.kind == PinKind::Dependency || manifest::is_lock(&file.path))
    };
    let numbers = || {
        let pins = pinned.now.iter().filter(|(file, pin)| !is_client(file, pin));
        pins.flat_map(|(file, pin)| pin.numbers.iter().map(move |number| (file, pin, number)))
    };
    if pinned.agrees() || numbers().any(|(.., number)| number.compare(&version.number).is_le()) {
        return None;
    }
    let (file, pin, number) =
        numbers().min_by_key(|(_, pin, number)| (pin.kind == PinKind::Exact, number.parts()))?;
    // So far behind, the number is that of a format or a protocol of the same name.
    if pin.kind == PinKind::Dependency && number.parts()[0] / 2 > version.number.parts()[0] {
        return None;
    }
    let text = manifests.tree.blobs.text(file);
    let line = manifests::line_with(&text, &[&pin.name, &number.to_string()]).1;
    let when = manifests.tree.history.commits[step].time;
    Some(pinned.change(number, change::unblamed(&file.path, line, when)))
}

/// What the repository pins now of the subject of a version.
struct Pinned<'a> {
    manifests: &'a Manifests<'a>,
    version: &'a Version,
    subject: &'a str,
    now: Vec<(File, Pin)>,
}

impl<'a> Pinned<'a> {
    fn of(manifests: &'a Manifests<'a>, version: &'a Version) -> Option<Self> {
        version.subjects.iter().find_map(|subject| {
            let mut pinned = Self { manifests, version, subject, now: Vec::new() };
            pinned.now = pinned.among(manifests.present().iter().cloned());
            if pinned.is_locked() {
                pinned.now.extend(pinned.among(manifests.at(manifests.tree.history.last(), true)));
            }
            (!pinned.now.is_empty()).then_some(pinned)
        })
    }

    /// Whether lock files have a say. They do not where the manifest itself agrees, which spares parsing them.
    fn is_locked(&self) -> bool {
        !self.version.is_least
            && self.now.iter().any(|(_, pin)| pin.kind == PinKind::Dependency)
            && !self.agrees()
    }

    fn among(&self, manifests: impl Iterator<Item = Parsed>) -> Vec<(File, Pin)> {
        let own = manifests.filter(|(file, _)| !role::is_aside(&file.path));
        own.flat_map(|(file, manifest)| {
            self.pins(&manifest).map(|pin| (file.clone(), pin.clone())).collect::<Vec<_>>()
        })
        .collect()
    }

    /// "20 or later" is as true as ever when only the installed version has risen.
    fn pins<'m>(&self, manifest: &'m Manifest) -> impl Iterator<Item = &'m Pin> + use<'m> {
        let is_least = self.version.is_least;
        manifest.pins(self.subject).iter().filter(move |pin| !is_least || pin.kind != PinKind::Exact)
    }

    fn is_agreeing(&self, pin: &Pin) -> bool {
        let Version { number: given, is_least, .. } = self.version;
        // A library's "1.4 or later" is a fair summary until 2.0. Poetry and Composer list the language as a library.
        let is_loose = *is_least && pin.kind == PinKind::Dependency && !among("python php", self.subject);
        pin.numbers
            .iter()
            .any(|number| number.agrees(given) || is_loose && number.parts()[0] == given.parts()[0])
    }

    fn agrees(&self) -> bool {
        self.now.iter().any(|(_, pin)| self.is_agreeing(pin))
    }

    fn left(&self, (file, manifest): &Parsed, step: Step) -> Option<Change> {
        let was = self.pins(manifest).find(|pin| self.is_agreeing(pin))?;
        let heirs = |is_heir: &dyn Fn(&File) -> bool| {
            let pins = self.now.iter().filter(|(now, pin)| is_heir(now) && pin.kind == was.kind);
            pins.flat_map(|(_, pin)| &pin.numbers).min_by_key(|number| number.parts())
        };
        let number = heirs(&|now| now.path == file.path)
            .or_else(|| heirs(&|now| role::file_name(&now.path) == role::file_name(&file.path)))?;
        // A floor that was lowered still allows the version.
        if was.kind != PinKind::Exact && number.compare(&self.version.number).is_lt() {
            return None;
        }
        let end = self
            .manifests
            .end(file, step, |manifest| self.pins(manifest).any(|pin| self.is_agreeing(pin)))?;
        Some(self.change(number, self.manifests.hunk(&end, &[&was.name, &self.version.number.to_string()])))
    }

    fn change(&self, number: &Number, hunk: helix_bg_core::finding::Hunk) -> Change {
        let now = number.as_precise_as(&self.version.number).to_string();
        Change {
            now: Some(now.clone()),
            respelling: Some(Respelling::Name(now)),
            ..Change::new(&self.version.spelled(self.subject), ChangeKind::Version, hunk)
        }
    }
}
