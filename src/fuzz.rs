//! Seeded damage for the tests of every reader. `FACEBOOTH_FUZZ_S` makes a test go on for that long.

use std::time::{Duration, Instant};

const QUICK_ROUNDS: u64 = 1500;
/// The most that a reader may hold for a file of a few kilobytes: its limit on a record, as it grows.
const MAX_BYTES: u64 = 1 << 30;
const AWKWARD: [&[u8]; 12] = [
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x0f",
    b"\0\x10\0\0",
    b"\0\0\xc0\x7f",
    b"\x01",
    b"nan",
    b"1e38",
    b"-1",
    b"99999999999",
    b"\n}\n",
    b" ",
];

/// Gives `read` damaged copies of the `originals`. It must not panic or run away with memory.
pub fn run(originals: &[Vec<u8>], read: impl Fn(&[u8])) {
    let length = std::env::var("FACEBOOTH_FUZZ_S").map_or(0, |seconds| seconds.parse().unwrap());
    let (until, mut slowest) = (Instant::now() + Duration::from_secs(length), Duration::ZERO);
    let (mut rounds, mut most_bytes) = (0, 0);
    while rounds < QUICK_ROUNDS || Instant::now() < until {
        let mut random = fastrand::Rng::with_seed(rounds);
        let mut bytes = originals[random.usize(..originals.len())].clone();
        (0..random.u32(1..6)).for_each(|_| damage(&mut bytes, &mut random));
        let began = Instant::now();
        most_bytes = most_bytes.max(allocation_counter::measure(|| read(&bytes)).bytes_max);
        assert!(most_bytes < MAX_BYTES, "round {rounds} took {most_bytes} bytes");
        (rounds, slowest) = (rounds + 1, slowest.max(began.elapsed()));
    }
    println!("{rounds} rounds, the slowest in {slowest:?}, the largest in {most_bytes} bytes");
}

fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let [at, from] = [(); 2].map(|()| random.usize(..bytes.len()));
    let piece = match random.u8(..4) {
        0 => vec![random.u8(..)],
        1 => vec![bytes[at] ^ 1 << random.u8(..8)],
        2 => AWKWARD[random.usize(..AWKWARD.len())].to_vec(),
        _ => bytes[from..].iter().take(random.usize(1..200)).copied().collect(),
    };
    // Most damage leaves the rest in its place, or every reader would stop at the first length.
    let replaced = match random.u8(..12) {
        0 => 0,
        1 => random.usize(..50),
        2 => bytes.len(),
        _ => piece.len(),
    };
    bytes.splice(at..(at + replaced).min(bytes.len()), piece);
}
