use super::body::Body;
use super::log::{HEADER, Log};
use super::salvage::salvage;

fn entry(topic: &str, body: &str) -> Vec<u8> {
    let (length, minute) = ((body.len() as u32).to_le_bytes(), 29_500_000_i32.to_le_bytes());
    [&[1, topic.len() as u8][..], &length, &minute, &[0, 0], topic.as_bytes(), body.as_bytes()].concat()
}

#[test]
fn fuzz_the_log_parser() {
    let fragments = [
        entry(
            "kiln/glaze",
            "[tags: ash, heat]\r\n[source: src/a.rs:8]\n[links: kiln/clay:0 a b:1]\nAsh runs. é",
        ),
        entry("kiln/clay", "gotcha: wedge it.\n[confidence: 0.8]\n"),
        entry("", ""),
        b"\x02\0\0\0\x08\0\0\0".to_vec(),
        b"\xff\xff\xff\x7f".to_vec(),
        b"\n[tags:".to_vec(),
        vec![0],
        vec![1],
    ];
    let samples = [fragments[..4].concat(), fragments[1].repeat(3)];
    helix_bg_fixture::fuzz(&samples, &fragments, 2000, |records| {
        let data = [HEADER, records].concat();
        let (log, whole) = (Log::parse(&data).unwrap(), salvage(&data).unwrap());
        assert!(whole.torn.is_sorted_by(|a, b| a.end <= b.start));
        assert!(log.damage.is_none() || !whole.torn.is_empty(), "a repair would find nothing to mend");
        for entry in log.live.iter().chain(&whole.live) {
            let (body, start) = (Body::parse(entry.body), entry.offset as usize + 12 + entry.topic.len());
            assert!(data[start..].starts_with(entry.body));
            let tagged = body.with("tags", "cone");
            let tagged = Body::parse(&tagged);
            assert_eq!((tagged.tags(), tagged.links()), (vec!["cone".to_owned()], body.links()));
            assert_eq!(tagged.text().trim(), body.text().trim());
        }
    });
}
