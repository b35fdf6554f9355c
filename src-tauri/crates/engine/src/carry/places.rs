//! Says which of this machine's folders another machine's folder is, whatever their paths.

use std::cmp::Ordering;

use helix_bg_code::git::Git;
use helix_bg_core::cache::Cache;
use helix_bg_core::checkout;
use helix_bg_core::phrase::slug;
use helix_bg_core::secrets::mask;
use helix_bg_sources::discovery::carried::Folder;

use super::bundle::Place;

const SPACE: &str = "lineage-1";
/// As git abbreviates the commits of its largest repositories.
const COMMIT_DIGITS: usize = 12;

pub fn describe(folder: &Folder, cache: &Cache) -> Place {
    let repository = folder.code.as_deref().filter(|code| code.join(".git").exists());
    let (commits, remote) = repository.map_or_else(Default::default, |code| {
        let key = format!("{} {:?}", code.display(), checkout::head_stamp(code));
        cache.get(SPACE, key.as_bytes()).unwrap_or_else(|| {
            let commits = helix_bg_code::first_commits(code);
            let commits = commits.iter().map(|commit| commit.chars().take(COMMIT_DIGITS).collect()).collect();
            let address =
                Git::containing(code).and_then(|git| git.text(&["remote", "get-url", "origin"]).ok());
            let found: (Vec<String>, _) = (commits, address.as_deref().and_then(remote));
            if !found.0.is_empty() {
                cache.put(SPACE, key.as_bytes(), &found);
            }
            found
        })
    });
    Place { holds: folder.holds, part: folder.part.clone(), project: folder.project.clone(), remote, commits }
}

/// The position in `ours` of the one that `place` is. Each comes with whether its folder exists. `siblings` are
/// the other machine's places, of which another may fit that one better.
pub fn find(place: &Place, siblings: &[&Place], ours: &[(Place, bool)]) -> Option<usize> {
    let fits = ours.iter().enumerate().filter_map(|(i, (own, exists))| Some(((fit(place, own)?, exists), i)));
    let mut fits: Vec<_> = fits.collect();
    fits.sort();
    let (best, i) = fits.pop()?;
    let is_clear = fits.last().is_none_or(|(next, _)| *next < best);
    // Two clones of one project may both be it.
    let is_rival = |other: &&Place| match fit(other, &ours[i].0).cmp(&Some(best.0)) {
        Ordering::Equal => !(std::ptr::eq(*other, place) || best.0.same_remote || best.0.same_name),
        order => order.is_gt(),
    };
    (is_clear && !siblings.iter().any(is_rival)).then_some(i)
}

/// The signs that two places are one, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    shared_commits: usize,
    same_remote: bool,
    same_name: bool,
    /// Of the project or of its remote.
    shares_a_name: bool,
    same_commits: bool,
}

/// Projects made from one template share their first commits, so those alone do not settle it.
fn fit(a: &Place, b: &Place) -> Option<Fit> {
    if (a.holds, &a.part) != (b.holds, &b.part) {
        return None;
    }
    let names = |place: &Place| -> Vec<String> {
        let of_remote = place.remote.as_deref().and_then(|remote| remote.rsplit('/').next());
        place.project.as_deref().into_iter().chain(of_remote).map(slug).collect()
    };
    let shared = a.commits.iter().zip(&b.commits).take_while(|(a, b)| a == b).count();
    let same_remote = a.remote.is_some() && a.remote == b.remote;
    let same_name = a.project.as_deref().map(slug) == b.project.as_deref().map(slug);
    let shares_a_name = names(a).iter().any(|name| names(b).contains(name));
    let is_same = match a.commits.len().min(b.commits.len()) {
        0 => same_name,
        _ if shared == 0 => same_remote,
        fewest if shared == fewest && (a.remote.is_none() || b.remote.is_none()) => true,
        _ => shares_a_name,
    };
    let same_commits = a.commits == b.commits;
    is_same.then_some(Fit { shared_commits: shared, same_remote, same_name, shares_a_name, same_commits })
}

/// `owner/name`, which is the same over SSH and HTTPS, and holds no login.
fn remote(address: &str) -> Option<String> {
    let path = address.trim().rsplit('@').next()?.trim_end_matches('/').trim_end_matches(".git");
    let mut parts = path.rsplit(['/', ':']).filter(|part| !part.is_empty());
    let (name, owner) = (parts.next()?, parts.next().unwrap_or_default());
    Some(mask(&format!("{owner}/{name}")).to_lowercase())
}

#[cfg(test)]
mod tests {
    use helix_bg_sources::discovery::carried::Holds;

    use super::*;

    /// A project's name, its commits as letters or `-`, and perhaps its remote.
    fn place(description: &str) -> Place {
        let words: Vec<&str> = description.split(' ').collect();
        Place {
            holds: Holds::ClaudeMemory,
            part: String::new(),
            project: Some(words[0].to_owned()),
            commits: words[1].chars().filter(|&it| it != '-').map(String::from).collect(),
            remote: words.get(2).and_then(|address| remote(address)),
        }
    }

    #[track_caller]
    fn check(theirs: &[&str], ours: &[&str], expected: Option<usize>) {
        let theirs: Vec<Place> = theirs.iter().map(|it| place(it)).collect();
        let ours: Vec<_> = ours.iter().map(|it| (place(it), true)).collect();
        assert_eq!(find(&theirs[0], &Vec::from_iter(&theirs), &ours), expected);
    }

    #[test]
    fn a_clone_is_found_under_any_name() {
        check(&["kiosk abc"], &["kiosk xy", "till ab"], Some(1));
        check(&["kiosk abc"], &["till abd /srv/kiosk"], Some(0));
        check(
            &["kiosk abc git@example.invalid:me/kiosk.git"],
            &["till z https://u:p@example.invalid/Me/kiosk"],
            Some(0),
        );
        check(&["kiosk -"], &["ferry -", "kiosk ab"], Some(1));
    }

    #[test]
    fn a_tie_waits_unless_a_remotes_name_or_the_same_commits_settle_it() {
        check(&["kiosk tab", "shop txy"], &["till t"], None);
        check(&["shop txy", "kiosk t"], &["till t"], None);
        check(&["kiosk t", "shop txy"], &["till t"], Some(0));
        check(&["kiosk tab", "shop t"], &["till t /srv/kiosk"], Some(0));
        check(&["one ab h:me/kiosk", "two ab h:me/kiosk"], &["till ab h:me/kiosk"], Some(0));
    }

    #[test]
    fn a_templates_other_child_is_not() {
        check(&["kiosk tab"], &["shop txy"], None);
        check(&["kiosk tab h:me/kiosk"], &["starter t h:me/starter"], None);
        check(&["kiosk t", "shop txy"], &["store txy"], None);
        check(&["kiosk ab"], &["one ab", "two ab"], None);
    }
}
