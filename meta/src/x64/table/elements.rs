//! The SSE operations that exist for several sizes of element. ISLE gets a term for each, which takes the size.

use crate::x64::dsl::Elements;

pub const BY_ELEMENT: [Elements; 2] = [
    Elements {
        letters: &[("s", 4), ("d", 8)],
        stems: "addp adds addsubp andnp andp blendp blendvp cmpp cmps comis cvtdq2p divp divs dpp haddp hsubp maxp \
                maxs minp mins movmskp movntp movnts mulp muls orp roundp rounds shufp sqrtp sqrts subp subs ucomis \
                unpckhp unpcklp xorp",
    },
    Elements {
        letters: &[("b", 1), ("w", 2), ("d", 4), ("q", 8)],
        stems: "pabs padd padds paddus pavg pcmpeq pcmpgt pextr phadd phsub pinsr pmaxs pmaxu pmins pminu pmovsxb \
                pmovsxw pmovzxb pmovzxw pmull psign psll psra psrl psub psubs psubus",
    },
];
