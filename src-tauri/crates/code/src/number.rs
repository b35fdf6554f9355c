//! The number of a version.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

/// Never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Number(Vec<u32>);

impl Number {
    /// The dotted figures with which a text starts.
    pub fn starting(text: &str) -> Option<Self> {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let parts: Vec<u32> = text[..end].split('.').map_while(|part| part.parse().ok()).collect();
        (!parts.is_empty()).then_some(Self(parts))
    }

    /// The least version of each alternative of a requirement such as `>=3.9,<4` or `^18 || ^20`.
    pub fn in_requirement(requirement: &str) -> Vec<Self> {
        let least = |bound: &str| {
            // mise writes `temurin-21`.
            let named = bound.split_once('-').filter(|(maker, _)| maker.chars().all(char::is_alphabetic));
            let bound = named.map_or(bound, |(_, number)| number);
            Self::starting(bound.trim_start_matches([' ', '^', '~', '>', '=', 'v', '[', '(']))
        };
        requirement.split('|').filter_map(|bounds| bounds.split(',').find_map(least)).collect()
    }

    /// As far as both go, so that 18 is neither before nor after 18.2.
    pub fn compare(&self, other: &Self) -> Ordering {
        let length = self.0.len().min(other.0.len());
        self.0[..length].cmp(&other.0[..length])
    }

    pub fn agrees(&self, other: &Self) -> bool {
        self.compare(other).is_eq()
    }

    pub fn parts(&self) -> &[u32] {
        &self.0
    }

    /// With no more parts than `other` has.
    pub fn as_precise_as(&self, other: &Self) -> Self {
        Self(self.0.iter().take(other.0.len()).copied().collect())
    }

    /// Java 1.8 is Java 8.
    pub fn into_java(self) -> Self {
        if let [1, release, ..] = self.0[..] { Self(vec![release]) } else { self }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("."))
    }
}
