//! Which SMs have which instructions and special registers.

use std::ops::RangeInclusive;

use crate::Sm;
use crate::pattern::Name;

const fn since(first: u16) -> RangeInclusive<u16> {
    first..=u16::MAX
}

const fn only(number: u16) -> RangeInclusive<u16> {
    number..=number
}

/// An SM has an instruction if it is in the range of every row that matches. So every SM has what no row matches.
const INSTRUCTIONS: &[(RangeInclusive<u16>, &str)] = &[
    (since(75), "tanh ex2.f16|f16x2 cvt.pack ld.L2::64B|L2::128B ldmatrix|movmatrix"),
    (since(75), "wmma.s8|u8|s4|u4|b1|s32 mma.m16n8k8|m8n8k16|m8n8k32|m8n8k128"),
    (since(80), "clmad min|max.NaN|f16|f16x2 fma|cvt.relu *.bf16|bf16x2|tf32 cvt.f16x2.f32 redux"),
    (since(80), "*.L2::256B|L2::cache_hint|L2::evict_* applypriority|discard|createpolicy cp|mbarrier"),
    (since(80), "wmma|mma.f64|and mma.sp*|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256"),
    (since(86), "min|max.xorsign"),
    (since(89), "*.e4m3*|e5m2*"),
    (since(90), "add|min|max.u16x2|s16x2 min|max.relu fma.oob"),
    (since(90), "add|sub|mul|set|setp|ex2|tanh|atom|red.bf16|bf16x2 cvt.rn|rz.tf32"),
    (since(90), "cvt.bf16.f16|f64|s8|s16|s32|s64|u8|u16|u32|u64"),
    (since(90), "*.cluster|shared::cluster mapa|getctarank|multimem|tensormap|elect|griddepcontrol|setmaxnreg"),
    (since(90), "st|red.async cp.bulk prefetch.tensormap fence.async*|tensormap*|acquire|release|sync_restrict*"),
    (since(90), "atom|red.b128|v2|v4|v8 mbarrier.expect_tx|complete_tx|try_wait|check_layout|relaxed|layout*"),
    (since(90), "mma.f64.m16n8k4|m16n8k8|m16n8k16 stmatrix"),
    (only(90), "wgmma"),
    (since(100), "add|sub|mul|fma.f32x2 add|sub|fma.f32.f16|bf16 cvt.rn|rz.satfinite.tf32 cvt.bf16x2.e4m3x2|e5m2x2"),
    (since(100), "*.e2m1*|e2m3*|e3m2*|ue8m0*|s2f6* ld|st.v8 ld|st.v4.b64|u64|s64|f64 multimem.e4m3*|e5m2*"),
    (since(100), "st|red.async.gpu|sys st.bulk cp.cp_mask|tile::gather4 tensormap.swizzle_atomicity"),
    (since(100), "clusterlaunchcontrol|fabric ldmatrix|stmatrix.m16n16|m8n16|m16n8 mma.kind::*"),
    (only(100), "tcgen05 cvt.rs redux.f32 cp.tile::scatter4|im2col::w*|cta_group::2"),
    (since(120), "add|sub|neg|min|max.u8x4|s8x4 add.sat.u32|u16x2|s16x2 mma.block_scale|e2m1|e2m3|e3m2"),
    (only(103), "tcgen05.ld.red"),
];

/// Forms that differ from older ones only in their number of operands, which is the last column.
const BY_COUNT: &[(RangeInclusive<u16>, &str, usize)] = &[(since(100), "min|max", 4)];

/// Why `sm` cannot run an instruction, if it cannot.
pub fn lack(sm: Sm, name: &Name, operands: usize) -> Option<String> {
    let is_plain_arrival = name.matches("mbarrier.arrive|arrive_drop") && !name.has("noComplete");
    let counted = BY_COUNT.iter().filter(|(.., count)| *count == operands).map(|(sms, patterns, _)| (sms, patterns));
    let rows = INSTRUCTIONS.iter().map(|(sms, patterns)| (sms, patterns)).chain(counted);
    let unmet = rows.filter(|(range, patterns)| !range.contains(&sm.number) && name.matches(patterns));
    let with_count = (is_plain_arrival && operands > 2 && sm.number < 90).then_some(since(90));
    let range = unmet.map(|(sms, _)| sms.clone()).chain(with_count).max_by_key(|range| *range.start())?;
    let later = if range.start() == range.end() { "" } else { " or later" };
    Some(format!("needs sm_{}{later}, not {sm}", range.start()))
}

const SPECIAL_REGISTERS: &[(u16, &str)] = &[
    (70, "tid ntid ctaid nctaid laneid warpid nwarpid smid nsmid gridid clock clock_hi clock64 lanemask_*"),
    (70, "globaltimer globaltimer_lo globaltimer_hi total_smem_size dynamic_smem_size current_graph_exec pm* envreg*"),
    (80, "reserved_smem_offset_*"),
    (90, "is_explicit_cluster clusterid nclusterid cluster_* aggr_smem_size"),
    (100, "locality_domain_*"),
];

/// The first SM with a special register, given without its `%`.
pub fn special_register(name: &str) -> Option<u16> {
    SPECIAL_REGISTERS.iter().find(|(_, patterns)| Name::new(name).matches(patterns)).map(|&(first, _)| first)
}
