//! The words that derive APX's EVEX forms from older lines.

use super::*;
use crate::model::x64::{Field, Marker, ParameterKind};

impl Line {
    /// The legacy lines of `mnemonic` that have a ModRM byte, in map 4 with the same opcode byte and no prefix.
    #[track_caller]
    pub fn promote(&self, mnemonic: &str) -> Self {
        self.promote_where(mnemonic, |older| {
            let has_modrm = older.operands.iter().any(|operand| operand.field == Some(Field::Rm));
            has_modrm.then(|| older.encoding.opcode.bytes[0].into())
        })
    }

    /// The legacy lines of `mnemonic` with the bytes `from`, in map 4 with the prefix and opcode `to`.
    #[track_caller]
    pub fn promote_opcode(&self, mnemonic: &str, from: u64, to: u64) -> Self {
        let from = rex(from);
        self.promote_where(mnemonic, |older| (older.encoding.identity() == from.identity()).then_some(to))
    }

    #[track_caller]
    fn promote_where(&self, mnemonic: &str, new_bytes: impl Fn(&Definition) -> Option<u64>) -> Self {
        let is_named = |older: &&Definition| older.mnemonic.stem == mnemonic && older.is(Family::Legacy);
        let named = self.definitions.iter().filter(is_named);
        let definitions: Vec<_> = named.filter_map(|older| Some(in_map_4(older, new_bytes(older)?))).collect();
        if definitions.is_empty() {
            let fault = Some(String::from("there is no such legacy line to promote"));
            return inst(mnemonic, fmt("ZO", []), promoted(0), APX_F).each(|line| line.fault.clone_from(&fault));
        }
        Self { definitions }
    }

    /// Its VEX lines as EVEX, with the same map and opcode. Those that write flags get an `{nf}` form, apart from
    /// `cmpccxadd`, whose flags are its result.
    pub fn promote_vex(mut self) -> Self {
        self.definitions.retain(|definition| definition.is(Family::Vex));
        let line = self.each(|definition| {
            definition.encoding.opcode.family = Family::Evex;
            definition.folds.no_flags = definition.flags.written != 0 && !definition.folds.compares_first;
        });
        line.disp8(1).requires(APX_F).evex_for_extended()
    }

    /// Its lines that have a memory operand.
    pub fn with_memory(mut self) -> Self {
        let is_memory = |operand: &Operand| operand.ty.kind == ParameterKind::Memory;
        self.definitions.retain(|definition| definition.operands.iter().any(is_memory));
        self
    }
}

fn in_map_4(older: &Definition, bytes: u64) -> Definition {
    let mut encoding = promoted(bytes);
    encoding.opcode.digit = older.encoding.opcode.digit;
    encoding.opcode.w = older.encoding.opcode.w;
    encoding.trailers.clone_from(&older.encoding.trailers);
    Definition {
        encoding,
        features: APX_F & older.features.clone(),
        // EVEX allows no `lock` prefix.
        folds: Folds { lockable: false, ..older.folds.clone() },
        // Where REX2 gives the older form r16 to r31, only `{evex}` tells the two apart.
        marker: if older.is_extendable() { Marker::Evex } else { Marker::EvexUnlessExtended },
        ..older.clone()
    }
}

impl Definition {
    pub fn is(&self, family: Family) -> bool {
        self.encoding.opcode.family == family
    }

    /// Whether its general registers can be r16 to r31. REX2 has room for the maps 0 and 1 only.
    pub fn is_extendable(&self) -> bool {
        self.is(Family::Evex) || (self.is(Family::Legacy) && self.encoding.opcode.map <= 1 && self.has_rex2)
    }
}
