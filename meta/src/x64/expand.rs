//! Unfolds a line into its forms.

use super::dsl::*;
use super::form::Form;

pub fn expand(line: Definition) -> Vec<Form> {
    let mut forms = vec![line.form.clone()];
    let mut unfold = |step: &dyn Fn(Form) -> Vec<Form>| forms = forms.drain(..).flat_map(step).collect();
    if !line.synonyms.is_empty() {
        unfold(&|form| with_synonyms(form, line.synonyms.iter().map(|synonym| synonym.to_string())));
    }
    if line.conditions {
        unfold(&by_condition);
    }
    if line.new_destination {
        unfold(&|form| vec![form.clone(), with_new_destination(form)]);
    }
    if line.no_flags {
        unfold(&|form| vec![form.clone(), without_flags(form)]);
    }
    if !line.widths.is_empty() {
        unfold(&|form| line.widths.iter().map(|&width| at_width(form.clone(), width, &line)).collect());
    }
    if line.form.encoding.family != Family::Legacy {
        unfold(&|form| by_length(form, &line));
    }
    if line.lockable {
        unfold(&|form| vec![form.clone(), locked(form)]);
    }
    if line.repeatable {
        unfold(&|form| vec![form.clone(), repeated(form.clone(), "rep", 0xF3), repeated(form, "repne", 0xF2)]);
    }
    forms.into_iter().map(finish).collect()
}

fn with_synonyms(form: Form, synonyms: impl Iterator<Item = String>) -> Vec<Form> {
    let alias = |mnemonic| Form { mnemonic, alias_of: Some(form.mnemonic.clone()), ..form.clone() };
    [form.clone()].into_iter().chain(synonyms.map(alias)).collect()
}

fn by_condition(form: Form) -> Vec<Form> {
    let (stem, ending) = form.mnemonic.split_once('*').unwrap_or((&form.mnemonic, ""));
    let mut forms = Vec::new();
    for (code, (name, synonyms, tested)) in (0..).zip(CONDITIONS) {
        // `ccmp` and `ctest` have "true" and "false" in place of the parities.
        let (name, synonyms, tested) = match (form.encoding.scc, name) {
            (Some(_), "p") => ("t", &[][..], 0),
            (Some(_), "np") => ("f", &[][..], 0),
            _ => (name, synonyms, tested),
        };
        let spell = |name: &str| format!("{stem}{name}{ending}");
        let mut conditional = Form { mnemonic: spell(name), ..form.clone() };
        *conditional.encoding.scc.as_mut().unwrap_or(&mut conditional.encoding.opcode[0]) += code;
        // `cmpccxadd` tests the flags of its own comparison.
        let tested = if ending.is_empty() { tested } else { 0 };
        conditional.traits.flags.read |= tested;
        forms.extend(with_synonyms(conditional, synonyms.iter().map(|synonym| spell(synonym))));
    }
    forms
}

fn with_new_destination(mut form: Form) -> Form {
    let destination = w(Type { kind: Kind::Register, size: Size::Bytes(0), ..form.operands[0].ty });
    form.operands[0].access = Access::Read;
    form.operands.insert(0, destination);
    form.format.insert(0, 'V');
    form.encoding.nd = true;
    form.traits.marker = Marker::None;
    form
}

fn without_flags(mut form: Form) -> Form {
    form.format += "_NF";
    form.encoding.nf = true;
    form.traits.flags = Flags::default();
    form.traits.marker = Marker::NoFlags;
    form
}

/// Replaces the sizes that follow the fold.
fn resolve_sizes(form: &mut Form, full: u16) {
    for operand in &mut form.operands {
        for size in [&mut operand.ty.register, &mut operand.ty.size] {
            *size = Size::Bytes(match *size {
                Size::Bytes(count) => count,
                Size::Part(divisor) => full / divisor,
                Size::Far => full + 2,
            });
        }
        if operand.ty.file == File::Vector && operand.ty.register.bytes() < 16 {
            operand.ty.register = xmm.register;
        }
    }
}

fn at_width(mut form: Form, width: Width, line: &Definition) -> Form {
    for operand in form.operands.iter_mut().filter(|operand| operand.ty == imm && width == Width::Q) {
        *operand = sxq(imm32);
    }
    for field in form.encoding.immediates.iter_mut().filter(|field| **field == ImmediateField::OperandSized) {
        *field = ImmediateField::Immediate((width as u16).min(4));
    }
    resolve_sizes(&mut form, width as u16);
    form.encoding.w = Some(width == Width::Q);
    match width {
        Width::B => form.encoding.opcode[0] &= !1,
        Width::W => form.encoding.prefixes.insert(0, 0x66),
        Width::L | Width::Q => {}
    }
    if line.suffixed {
        form.spellings.push(form.mnemonic.clone());
        form.mnemonic += width.suffix();
        form.alias_of.iter_mut().for_each(|mnemonic| *mnemonic += width.suffix());
    } else {
        form.format += &format!("_{}", width.suffix());
        // Compilers write the suffix all the same.
        form.spellings.push(form.mnemonic.clone() + width.suffix());
    }
    if let Some((_, suffix)) = line.widths.iter().zip(line.intel_suffixes).find(|(other, _)| **other == width) {
        form.intel.suffix = suffix;
    }
    if line.memory_suffixes {
        form.traits.memory_suffix = width.suffix();
    }
    form
}

fn by_length(mut form: Form, line: &Definition) -> Vec<Form> {
    let is_evex = form.encoding.family == Family::Evex;
    if form.encoding.lengths.is_empty() && form.operands.iter().any(|operand| operand.ty.is_folded()) {
        form.encoding.lengths = if is_evex { vec![128, 256, 512] } else { vec![128, 256] };
    }
    if form.encoding.lengths.is_empty() {
        form.format += if is_evex { "_E" } else { "" };
        return vec![form];
    }
    // An instruction that has only a 128-bit form, such as `vmovd`, is no part of AVX512VL.
    let needs_vl = is_evex && form.operands.iter().any(|operand| operand.ty.is_folded());
    let at_length = |&bits: &u16| {
        let mut form = form.clone();
        form.encoding.lengths = vec![bits];
        form.format += &format!("_{}{bits}", if is_evex { "E" } else { "" });
        resolve_sizes(&mut form, bits / 8);
        if let (256, Some(features)) = (bits, &line.at_256) {
            form.features = features.clone();
        }
        if bits < 512 {
            form.traits.embedded = Embedded::None;
            if needs_vl {
                form.features = form.features & AVX512VL;
            }
        }
        // A ymm destination already tells the length.
        if line.memory_suffixes && form.operands[0].ty.register != ymm.register {
            form.traits.memory_suffix = ["x", "y", "z"][usize::from(bits / 256)];
            form.spellings.push(form.mnemonic.clone() + form.traits.memory_suffix);
        }
        form
    };
    form.encoding.lengths.iter().map(at_length).collect()
}

fn prefixed(mut form: Form, word: &str, prefix: u8) -> Form {
    for mnemonic in form.spellings.iter_mut().chain([&mut form.mnemonic]).chain(&mut form.alias_of) {
        *mnemonic = format!("{word} {mnemonic}");
    }
    form.encoding.prefixes.push(prefix);
    form
}

fn locked(mut form: Form) -> Form {
    for operand in form.operands.iter_mut().filter(|operand| operand.ty.kind == Kind::RegisterOrMemory) {
        operand.ty = bytes(operand.ty.size.bytes());
    }
    prefixed(form, "lock", 0xF0)
}

fn repeated(mut form: Form, word: &str, prefix: u8) -> Form {
    for operand in form.operands.iter_mut().filter(|operand| operand.access == Access::Write) {
        operand.access = Access::ConditionalWrite;
    }
    form.operands.push(implicit(rw(rcx)));
    form.traits.unbounded = true;
    form.traits.flags.conditional = form.traits.flags.written != 0;
    prefixed(form, word, prefix)
}

/// Adds what follows from the concrete operands.
fn finish(mut form: Form) -> Form {
    for operand in &mut form.operands {
        let ty = operand.ty;
        let is_narrow_gpr = ty.file == File::Gpr && ty.kind != Kind::Pointed && matches!(ty.register.bytes(), 1 | 2);
        // With ND, the rest of the register is cleared.
        if is_narrow_gpr && !form.encoding.nd && operand.access == Access::Write {
            operand.access = Access::PartialWrite;
        }
        if let (Kind::SignExtended, Some(from), Some(to)) =
            (ty.kind, Width::of(ty.size.bytes()), Width::of(ty.register.bytes()))
            && !form.format.contains("_SX")
        {
            form.format += &format!("_SX{}{}", from.suffix(), to.suffix());
        }
    }
    form
}
