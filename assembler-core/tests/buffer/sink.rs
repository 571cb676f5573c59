//! A plain vector as a sink.

use opsmith_core::Sink;

#[test]
fn a_vector_keeps_every_byte_wherever_it_fills_up() {
    for capacity in 0..100 {
        let (mut code, mut expected) = (Vec::with_capacity(capacity), Vec::new());
        for round in 0..40_u8 {
            let len = usize::from(round % 9);
            code.append_with(|window| window.put([round; 8], len));
            code.append_word(0x0403_0201);
            expected.extend([&[round; 8][..len], &[1, 2, 3, 4]].concat());
        }
        assert_eq!(code, expected);
    }
}
