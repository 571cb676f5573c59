//! The layout pass, on a made-up branch of three sizes that records its own distance.

use opsmith_core::internal::BranchEncoding;
use opsmith_core::{Buffer, Code, ErrorKind, Fill, Label};

const SIZES: [(u8, i64); 3] = [(4, 40), (6, 200), (10, 1 << 23)];

macro_rules! step {
    ($index:literal) => {
        BranchEncoding {
            bytes: SIZES[$index].0,
            reach: -SIZES[$index].1..=SIZES[$index].1,
            is_paged: false,
            write: |code, _, distance, _| {
                code[..4].copy_from_slice(&((distance as i32) << 8 | SIZES[$index].0 as i32).to_le_bytes());
                Ok(())
            },
        }
    };
}
static STEPS: [BranchEncoding; 3] = [step!(0), step!(1), step!(2)];

#[derive(Clone, Copy, Debug)]
enum Item {
    Bytes(usize),
    /// To the start of the item with this index.
    Branch(usize),
    Align(usize),
}

/// The offset of each item, and of the end. Checks that every branch holds its distance and every alignment holds.
fn lay_out(items: &[Item]) -> Vec<usize> {
    let mut buffer = Buffer::new();
    let labels: Vec<Label> = (0..=items.len()).map(|_| buffer.label()).collect();
    for (item, &label) in items.iter().zip(&labels) {
        buffer.bind(label).unwrap();
        match *item {
            Item::Bytes(count) => buffer.skip(count, 0xAA),
            Item::Branch(target) => buffer.branch(&STEPS, 0, labels[target], 0),
            Item::Align(boundary) => buffer.pad(boundary, usize::MAX, Fill::Byte(0xCC)),
        }
        .unwrap();
    }
    buffer.bind(labels[items.len()]).unwrap();
    let code: Code = buffer.finish().unwrap();
    let offsets: Vec<usize> = labels.iter().map(|&label| code.offset(label).unwrap()).collect();
    for (item, span) in items.iter().zip(offsets.windows(2)) {
        let bytes = &code.bytes()[span[0]..span[1]];
        match *item {
            Item::Bytes(count) => assert_eq!(bytes, vec![0xAA; count]),
            Item::Align(boundary) => {
                assert!(span[1] % boundary == 0 && bytes.len() < boundary && bytes.iter().all(|&byte| byte == 0xCC))
            }
            Item::Branch(target) => {
                let word = i32::from_le_bytes(bytes[..4].try_into().unwrap());
                assert_eq!((word >> 8, usize::from(bytes[0])), (offsets[target] as i32 - span[0] as i32, bytes.len()));
            }
        }
    }
    offsets
}

/// The least sizes that fit, found by growing one branch at a time.
fn least_offsets(items: &[Item]) -> Vec<usize> {
    let mut steps = vec![0; items.len()];
    loop {
        let mut offsets = vec![0];
        for (item, &step) in items.iter().zip(&steps) {
            offsets.push(
                offsets[offsets.len() - 1] + if let Item::Bytes(count) = item { *count } else { SIZES[step].0.into() },
            );
        }
        let falls_short = |&index: &usize| matches!(items[index], Item::Branch(target) if offsets[target].abs_diff(offsets[index]) as i64 > SIZES[steps[index]].1);
        match (0..items.len()).find(falls_short) {
            Some(index) => steps[index] += 1,
            None => return offsets,
        }
    }
}

fn random_items(random: &mut fastrand::Rng, with_alignment: bool) -> Vec<Item> {
    let count = random.usize(1..120);
    let item = |index: usize| match random.u8(0..10) {
        0 if with_alignment => Item::Align(1 << random.u8(0..6)),
        0..5 => Item::Bytes(random.usize(0..12)),
        5..8 => Item::Branch(random.usize(index.saturating_sub(8)..=count.min(index + 8))),
        _ => Item::Branch(random.usize(0..=count)),
    };
    (0..count).map(item).collect()
}

#[test]
fn every_branch_gets_its_shortest_size() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let items = random_items(&mut random, false);
        assert_eq!(lay_out(&items), least_offsets(&items), "{items:?}");
    }
}

#[test]
fn branches_reach_across_padding() {
    let mut random = fastrand::Rng::with_seed(2);
    (0..1000).for_each(|_| drop(lay_out(&random_items(&mut random, true))));
}

/// Each branch just reaches over the next one, and the last does not reach.
fn chain(links: usize, filler: Item) -> Vec<Item> {
    let mut items: Vec<Item> =
        (0..links).flat_map(|link| [Item::Branch(3 * link + 4), Item::Bytes(32), filler]).collect();
    items.extend([Item::Bytes(8), Item::Branch(3 * links + 1)]);
    items
}

#[test]
fn a_chain_in_which_each_growth_causes_the_next_settles() {
    for filler in [Item::Bytes(0), Item::Align(2)] {
        let offsets = lay_out(&chain(50_000, filler));
        assert!(offsets.chunks_exact(3).take(50_000).all(|link| link[1] - link[0] == 6), "{filler:?}");
    }
}

#[test]
fn a_branch_beyond_its_longest_step_is_an_error() {
    let mut buffer = Buffer::new();
    let label = buffer.label();
    buffer.bind(label).unwrap();
    buffer.skip(201, 0).unwrap();
    buffer.branch(&STEPS[..2], 0, label, 0).unwrap();
    let expected = ErrorKind::OutOfRange { what: "branch distance", value: -201, allowed: -200..=200 };
    assert_eq!(buffer.finish().unwrap_err().kind(), &expected);
}
