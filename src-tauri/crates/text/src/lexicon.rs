//! The closed classes of English words. Each function takes a word in lower case.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// The numbers that are commonly spelled out, each at the position of its value.
pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";

/// Whether it is a function word, of no use to a search.
pub fn is_stop_word(word: &str) -> bool {
    const WORDS: &str = "a about after all also an and any are as at be because been before being both but by can \
        could did do does each every for from had has have he her here his how i if in into is it its just may me \
        more most must my no nor not of on once only or other our out over s she should so some such t than that \
        the their them then there these they this those through to too under until up us very was we were what \
        when where which while who why will with would you your";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| set(WORDS));
    SET.contains(word)
}

/// Whether a statement says the same without it. The particles of Chinese and Japanese count too.
pub fn is_filler(word: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        set("a an the is are be do does that please also just 的 了 吧 呢 啊 呀 请 請 ね よ")
    });
    SET.contains(word)
}

/// Whether it turns a statement round. A contraction is given whole.
pub fn is_negation(word: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| set("no not never none nothing nobody neither nor cannot without avoid"));
    SET.contains(word) || word.ends_with("n't") || word.ends_with("n’t")
}

/// The figures for a number that is spelled out: `30` for "thirty".
pub fn figures(word: &str) -> Option<String> {
    const OTHERS: &str = "fifteen=15 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 ninety=90 hundred=100 \
        thousand=1000 million=1000000 billion=1000000000 half=0.5 once=1 twice=2 first=1st third=3rd";
    static FIGURES: LazyLock<FxHashMap<&str, String>> = LazyLock::new(|| {
        let small = NUMBERS.split(' ').enumerate().map(|(value, name)| (name, value.to_string()));
        let others = OTHERS.split(' ').filter_map(|entry| entry.split_once('='));
        small.chain(others.map(|(name, value)| (name, value.to_owned()))).collect()
    });
    FIGURES.get(word).cloned()
}

/// Whether `word` is in a list that spaces separate.
pub fn among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

fn set(list: &str) -> FxHashSet<&str> {
    list.split_whitespace().collect()
}
