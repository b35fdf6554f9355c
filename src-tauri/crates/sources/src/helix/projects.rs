//! Works out each topic's project, from `ferry/net` and from the older `ferry-net`.

use std::collections::{BTreeMap, BTreeSet};

/// First segments that are helix's own or shared, and so name no project by themselves.
const RESERVED: [&str; 4] = ["build", "perf", "code", "ref"];

/// `topics` says for each topic whether it holds machine-made notes. `repositories` is asked for the names
/// of the user's repositories only if a topic is in doubt.
pub fn assign(
    topics: &BTreeMap<String, bool>,
    repositories: &dyn Fn() -> Vec<String>,
) -> BTreeMap<String, Option<String>> {
    // Keyed in lower case, as storing does not clean a topic. The last spelling in order is the plainest.
    let mut known: BTreeMap<String, String> = BTreeMap::new();
    for (topic, &machine_made) in topics {
        let name = first_segment(topic).or(topic.strip_prefix("code-").filter(|_| machine_made));
        known.extend(
            name.filter(|name| !name.eq_ignore_ascii_case("ref")).map(|n| (n.to_lowercase(), n.to_owned())),
        );
    }
    let flat: Vec<&str> = topics.keys().map(String::as_str).filter(|t| first_segment(t).is_none()).collect();
    if !flat.is_empty() {
        for name in repositories() {
            known.entry(name.to_lowercase()).or_insert(name);
        }
    }
    let mut sharing: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for topic in flat {
        for prefix in prefixes(topic).skip(1) {
            sharing.entry(prefix).or_default().insert(topic);
        }
    }
    let project = |topic: &str| {
        if let Some(segment) = first_segment(topic) {
            return known
                .get(&segment.to_lowercase())
                .filter(|name| !name.eq_ignore_ascii_case("ref"))
                .cloned();
        }
        if let Some(name) = topic.strip_prefix("code-") {
            let name = name.to_lowercase();
            return known.get(&name).cloned().or(sharing.get(&name).filter(|t| t.len() > 1).map(|_| name));
        }
        // The prefix that most topics share, and of those the longest: `my-app` for `my-app-db`, not `my`.
        let shared =
            prefixes(topic).filter_map(|prefix| Some((sharing.get(&prefix)?.len(), prefix.len(), prefix)));
        let shared = shared.max().filter(|(topics, ..)| *topics > 1).map(|(.., prefix)| prefix);
        prefixes(topic).find_map(|prefix| known.get(&prefix).cloned()).or(shared)
    };
    topics.keys().map(|topic| (topic.clone(), project(topic))).collect()
}

fn first_segment(topic: &str) -> Option<&str> {
    topic.split_once('/').map(|(first, _)| first.trim()).filter(|first| !first.is_empty())
}

/// The topic and each part of it that ends before a hyphen, longest first, in lower case.
fn prefixes(topic: &str) -> impl Iterator<Item = String> {
    let reserved = topic == helix_bg_core::finding::INSIGHTS_TOPIC
        || topic.split('-').next().is_some_and(|p| RESERVED.contains(&p));
    let ends = std::iter::once(topic.len()).chain(topic.rmatch_indices('-').map(|(at, _)| at));
    ends.filter(move |&end| !reserved && end > 0).map(|end| topic[..end].to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(topics: &str, repositories: &[&str], expected: &str) {
        let listed =
            topics.split(' ').map(|t| (t.trim_end_matches('*').to_owned(), t.ends_with('*'))).collect();
        let projects = assign(&listed, &|| repositories.iter().map(|&name| name.to_owned()).collect());
        let found: Vec<&str> =
            topics.split(' ').map(|t| projects[t.trim_end_matches('*')].as_deref().unwrap_or("-")).collect();
        assert_eq!(found.join(" "), expected);
    }

    #[test]
    fn the_first_segment_is_the_project() {
        check("ferry/net/tls Ferry/cli ref/sqlite scratch ferry", &[], "ferry ferry - - ferry");
    }

    #[test]
    fn a_prefix_needs_bearing_out() {
        check("ferry-storage error-handling", &[], "- -");
        check("ferry-storage ferry-net ferry/cli", &[], "ferry ferry ferry");
        check("my-app-db my-app-ui", &[], "my-app my-app");
        check("ferry-net-tls ferry-net-dns ferry-cli", &[], "ferry ferry ferry");
        check("ferry-storage", &["ferry"], "ferry");
        check("react react-native", &[], "- -");
    }

    #[test]
    fn helix_own_topics_are_no_project() {
        check("build-errors* build-gotchas perf-data* perf-notes", &["build"], "- - - -");
        check("code-ferry* ferry-net code-review code-style", &[], "ferry ferry - -");
    }
}
