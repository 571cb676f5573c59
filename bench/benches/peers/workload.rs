//! What the encoding benchmarks of all instruction sets share.

use std::hint::black_box;

use crate::race::{INSTRUCTIONS, Report};

/// For each round, builds `$form` from the `$record` at each index and does `$action` with it.
macro_rules! for_each_form {
    ($rounds:ident, |$form:ident| $action:expr, $record:ident => $($index:literal $new:expr),*) => {
        (|| -> Result<(), Error> {
            for round in $rounds {
                $(let $record = &round[$index];
                let $form = $new;
                $action;)*
            }
            Ok(())
        })()
        .expect("the operands are valid")
    };
}
pub(crate) use for_each_form;

/// Appends the rounds to a vector.
pub type Encoder<Round> = fn(&[Round], &mut Vec<u8>);

/// Races encoders into a reused vector each, once `verify` has accepted the code of each, given with its position.
pub fn race_encoders<Round, const N: usize>(
    report: &mut Report,
    workload: &str,
    rounds: &[Round],
    encoders: [(&'static str, Encoder<Round>); N],
    verify: impl Fn(usize, &[u8]),
) {
    let mut runs: [_; N] = std::array::from_fn(|position| {
        let ((name, encode), mut code) = (encoders[position], Vec::new());
        encode(rounds, &mut code);
        verify(position, &code);
        (name, move || {
            code.clear();
            encode(black_box(rounds), black_box(&mut code));
        })
    });
    report.race(workload, INSTRUCTIONS, &mut runs.each_mut().map(|(name, run)| (*name, run as &mut dyn FnMut())));
}

/// Races encoders of four-byte instructions, which all have to give the bytes of the last.
pub fn race_words<Round, const N: usize>(
    report: &mut Report,
    workload: &str,
    rounds: &[Round],
    encoders: [(&'static str, Encoder<Round>); N],
) {
    let ((last, encode), mut expected) = (encoders[N - 1], Vec::new());
    encode(rounds, &mut expected);
    assert_eq!(expected.len(), 4 * INSTRUCTIONS);
    race_encoders(report, workload, rounds, encoders, |position, code| {
        assert!(code == expected, "{} differs from {last}", encoders[position].0);
    });
}

/// For a floor: makes room for all the words, then stores each as soon as it is worked out.
macro_rules! append_words {
    ($code:ident, [$($word:expr,)*]) => {{
        const BYTES: usize = 4 * [$(stringify!($word)),*].len();
        $code.reserve(BYTES);
        let end = $code.len() + BYTES;
        let mut room = $code.spare_capacity_mut()[..BYTES].chunks_exact_mut(4);
        $(room.next().unwrap().write_copy_of_slice(&u32::to_le_bytes($word));)*
        // SAFETY: every byte up to `end` has been written.
        #[allow(unsafe_code)]
        unsafe { $code.set_len(end) };
    }};
}
pub(crate) use append_words;
