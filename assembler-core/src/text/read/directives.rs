//! The directives that all instruction sets share.

use self::Directive::*;
use super::conditions::Test;
use super::floats::{BFLOAT, DOUBLE, Format, HALF, SINGLE};
use super::frames::{self, Cfi};
use super::macros::Repetition;
use super::names::Assignment;
use super::reader::{Context, Leaving, Reader};
use crate::suggest::did_you_mean;
use crate::text::input::error::TextError;
use crate::text::input::lookup::Names;
use crate::text::unit::symbols::elf::*;
use crate::text::unit::value::Operator;

#[derive(Clone, Copy)]
pub(super) enum Directive {
    Integers(usize),
    Words,
    Octawords,
    Leb128 {
        is_signed: bool,
    },
    Floats(&'static Format),
    /// With so many bytes to a character.
    Strings {
        width: usize,
        is_terminated: bool,
    },
    Base64,
    /// Of units of so many bytes.
    Skip(usize),
    Fill,
    Nops,
    Nop,
    Origin,
    Align,
    /// With the size of the fill.
    AlignToBytes(usize),
    AlignToPower(usize),
    Set(Assignment),
    Bind(u8),
    Hide(u8),
    Type,
    Size,
    Common,
    LocalCommon,
    LargeCommon,
    WeakReference,
    SymbolVersion,
    Extern,
    AddressSignificance,
    SignificantSymbol,
    CallGraphEdge,
    Relocation,
    /// It has the name of its section.
    Standard,
    Section,
    PushSection,
    PopSection,
    Previous,
    Subsection,
    Ident,
    File,
    Location,
    Frame(Cfi),
    Macro,
    EndMacro,
    ExitMacro,
    Purge,
    AlternateMacros(bool),
    Repeat(Repetition),
    EndRepeat,
    If(Test),
    ElseIf,
    Else,
    EndIf,
    Include,
    IncludeBinary,
    Error,
    Warning,
    End,
    /// It only shapes GNU as's printed listing, or its stabs.
    Ignored,
}

const fn strings(width: usize, is_terminated: bool) -> Directive {
    Strings { width, is_terminated }
}

const fn compare(operator: Operator) -> Directive {
    If(Test::Number(operator))
}

#[rustfmt::skip]
pub(super) static DIRECTIVES: Names<Directive, 1024> = Names::new(&[
    (".byte", Integers(1)), (".dc.b", Integers(1)),
    (".short", Integers(2)), (".hword", Integers(2)), (".half", Integers(2)), (".value", Integers(2)),
    (".2byte", Integers(2)), (".dc.w", Integers(2)), (".dc", Integers(2)),
    (".long", Integers(4)), (".int", Integers(4)), (".4byte", Integers(4)), (".dc.l", Integers(4)),
    (".quad", Integers(8)), (".xword", Integers(8)), (".dword", Integers(8)), (".8byte", Integers(8)),
    (".dc.a", Integers(8)), (".word", Words), (".octa", Octawords),
    (".uleb128", Leb128 { is_signed: false }), (".sleb128", Leb128 { is_signed: true }),
    (".float", Floats(&SINGLE)), (".single", Floats(&SINGLE)), (".dc.s", Floats(&SINGLE)),
    (".double", Floats(&DOUBLE)), (".dc.d", Floats(&DOUBLE)),
    (".float16", Floats(&HALF)), (".hfloat", Floats(&HALF)), (".bfloat16", Floats(&BFLOAT)),
    (".ascii", strings(1, false)), (".asciz", strings(1, true)), (".string", strings(1, true)),
    (".string8", strings(1, true)), (".string16", strings(2, true)), (".string32", strings(4, true)),
    (".string64", strings(8, true)), (".base64", Base64),
    (".skip", Skip(1)), (".space", Skip(1)), (".zero", Skip(1)), (".ds.b", Skip(1)), (".dcb.b", Skip(1)),
    (".ds", Skip(2)), (".ds.w", Skip(2)), (".dcb", Skip(2)), (".dcb.w", Skip(2)), (".ds.l", Skip(4)),
    (".dcb.l", Skip(4)), (".ds.d", Skip(8)),
    (".fill", Fill), (".nops", Nops), (".nop", Nop), (".org", Origin), (".align", Align),
    (".balign", AlignToBytes(1)), (".balignw", AlignToBytes(2)), (".balignl", AlignToBytes(4)),
    (".p2align", AlignToPower(1)), (".p2alignw", AlignToPower(2)), (".p2alignl", AlignToPower(4)),

    (".set", Set(Assignment::Variable)), (".equ", Set(Assignment::Variable)), (".equiv", Set(Assignment::Final)),
    (".eqv", Set(Assignment::Formula)),
    (".globl", Bind(STB_GLOBAL)), (".global", Bind(STB_GLOBAL)), (".weak", Bind(STB_WEAK)), (".local", Bind(STB_LOCAL)),
    (".hidden", Hide(STV_HIDDEN)), (".protected", Hide(STV_PROTECTED)), (".internal", Hide(STV_INTERNAL)),
    (".type", Type), (".size", Size), (".comm", Common), (".common", Common), (".lcomm", LocalCommon),
    (".largecomm", LargeCommon), (".weakref", WeakReference), (".symver", SymbolVersion), (".extern", Extern),
    (".addrsig", AddressSignificance), (".addrsig_sym", SignificantSymbol), (".cg_profile", CallGraphEdge),
    (".reloc", Relocation),

    (".text", Standard), (".data", Standard), (".bss", Standard), (".rodata", Standard), (".tdata", Standard),
    (".tbss", Standard), (".section", Section), (".pushsection", PushSection), (".popsection", PopSection),
    (".previous", Previous), (".subsection", Subsection), (".ident", Ident),

    (".file", File), (".loc", Location),
    (".cfi_sections", Frame(Cfi::Sections)), (".cfi_startproc", Frame(Cfi::Start)), (".cfi_endproc", Frame(Cfi::End)),
    (".cfi_def_cfa", Frame(Cfi::Cfa)), (".cfi_def_cfa_offset", Frame(Cfi::CfaOffset)),
    (".cfi_adjust_cfa_offset", Frame(Cfi::AdjustCfaOffset)), (".cfi_def_cfa_register", Frame(Cfi::CfaRegister)),
    (".cfi_llvm_def_aspace_cfa", Frame(Cfi::CfaInAddressSpace)),
    (".cfi_offset", Frame(Cfi::Offset)), (".cfi_rel_offset", Frame(Cfi::RelativeOffset)),
    (".cfi_val_offset", Frame(Cfi::ValueOffset)), (".cfi_val_encoded_addr", Frame(Cfi::ValueAddress)),
    (".cfi_restore", Frame(Cfi::Restore)), (".cfi_undefined", Frame(frames::UNDEFINED)),
    (".cfi_same_value", Frame(frames::SAME_VALUE)), (".cfi_register", Frame(Cfi::Register)),
    (".cfi_remember_state", Frame(Cfi::Remember)), (".cfi_restore_state", Frame(Cfi::Recall)),
    (".cfi_negate_ra_state", Frame(Cfi::Negate)), (".cfi_window_save", Frame(Cfi::Negate)),
    (".cfi_negate_ra_state_with_pc", Frame(Cfi::NegateWithPc)), (".cfi_gnu_args_size", Frame(Cfi::ArgumentsSize)),
    (".cfi_escape", Frame(Cfi::Escape)), (".cfi_label", Frame(Cfi::Label)),
    (".cfi_personality", Frame(Cfi::Personality)), (".cfi_lsda", Frame(Cfi::Lsda)),
    (".cfi_return_column", Frame(Cfi::ReturnColumn)), (".cfi_signal_frame", Frame(Cfi::SignalFrame)),
    (".cfi_b_key_frame", Frame(Cfi::BKeyFrame)), (".cfi_mte_tagged_frame", Frame(Cfi::TaggedFrame)),

    (".macro", Macro), (".endm", EndMacro), (".endmacro", EndMacro), (".exitm", ExitMacro), (".purgem", Purge),
    (".altmacro", AlternateMacros(true)), (".noaltmacro", AlternateMacros(false)),
    (".rept", Repeat(Repetition::Count)), (".rep", Repeat(Repetition::Count)), (".irp", Repeat(Repetition::Values)),
    (".irpc", Repeat(Repetition::Characters)), (".endr", EndRepeat),
    (".if", compare(Operator::NotEqual)), (".ifne", compare(Operator::NotEqual)), (".ifeq", compare(Operator::Equal)),
    (".iflt", compare(Operator::Less)), (".ifle", compare(Operator::LessOrEqual)),
    (".ifgt", compare(Operator::Greater)), (".ifge", compare(Operator::GreaterOrEqual)),
    (".ifdef", If(Test::Defined(true))), (".ifndef", If(Test::Defined(false))), (".ifnotdef", If(Test::Defined(false))),
    (".ifb", If(Test::Blank(true))), (".ifnb", If(Test::Blank(false))),
    (".ifc", If(Test::SameText(true))), (".ifnc", If(Test::SameText(false))),
    (".ifeqs", If(Test::SameString(true))), (".ifnes", If(Test::SameString(false))),
    (".elseif", ElseIf), (".else", Else), (".endif", EndIf),
    (".include", Include), (".incbin", IncludeBinary),
    (".error", Error), (".err", Error), (".abort", Error), (".warning", Warning), (".print", Warning), (".end", End),
    (".list", Ignored), (".nolist", Ignored), (".title", Ignored), (".sbttl", Ignored), (".psize", Ignored),
    (".eject", Ignored), (".func", Ignored), (".endfunc", Ignored), (".line", Ignored),
]);

impl Reader<'_> {
    #[inline]
    pub(super) fn directive(&mut self, name: &str, start: usize, context: &mut Context<'_>) -> Result<(), TextError> {
        // Debugging information is most of a compiler's output, and these are most of that.
        match DIRECTIVES.find(name) {
            Some(&(_, Integers(bytes))) => self.integers(bytes),
            Some(&(_, Leb128 { is_signed })) => self.each(|reader| reader.leb128(is_signed)),
            Some((_, Location)) => self.location(),
            Some(&(name, directive)) => self.shared_directive(name, directive, context),
            None => self.other_directive(name, start, context),
        }
    }

    #[inline(never)]
    fn shared_directive(
        &mut self,
        name: &str,
        directive: Directive,
        context: &mut Context<'_>,
    ) -> Result<(), TextError> {
        match directive {
            Integers(bytes) => self.integers(bytes),
            Words => self.integers(self.unit.abi.word_bytes),
            Octawords => self.each(Self::octaword),
            Leb128 { is_signed } => self.each(|reader| reader.leb128(is_signed)),
            Floats(format) => self.each(|reader| reader.float(format)),
            Strings { width, is_terminated } => self.each(|reader| reader.strings(width, is_terminated)),
            Base64 => self.each(Self::base64),
            Skip(bytes) => self.skip(bytes),
            Fill => self.fill(),
            Nops => self.nops(),
            Nop => self.nop(),
            Origin => self.advance_to(),
            Align => self.align(self.unit.abi.align_takes_exponent, 1),
            AlignToBytes(width) => self.align(false, width),
            AlignToPower(width) => self.align(true, width),
            Set(kind) => self.set(kind),
            Bind(binding) => self.each(|reader| reader.bind_as(binding)),
            Hide(visibility) => self.each(|reader| reader.hide(visibility)),
            Type => self.symbol_type(),
            Size => self.symbol_size(),
            Common | LocalCommon | LargeCommon => {
                self.common(matches!(directive, LocalCommon), matches!(directive, LargeCommon))
            }
            WeakReference => self.weak_reference(),
            SymbolVersion => self.symbol_version(),
            Extern => self.each(|reader| reader.mentioned().map(drop)),
            AddressSignificance => self.note_significance(false),
            SignificantSymbol => self.note_significance(true),
            CallGraphEdge => self.call_graph_edge(),
            Relocation => self.explicit_relocation(),
            Standard => self.standard_section(name),
            Section => self.section(false),
            PushSection => self.section(true),
            PopSection => self.pop_section(),
            Previous => self.previous_section(),
            Subsection => self.subsection(),
            Ident => self.ident(),
            File => self.file(),
            Location => self.location(),
            Frame(cfi) => self.frame_directive(name, cfi),
            Macro => self.define_macro(),
            EndMacro => Err(self.refuse(format_args!("`{name}` has no `.macro` before it"))),
            ExitMacro => self.exit_macro(),
            Purge => self.each(Self::purge_macro),
            AlternateMacros(is_on) => {
                self.state.macros.is_alternate = is_on;
                Ok(())
            }
            Repeat(repetition) => self.repeat(name, repetition, context),
            EndRepeat => Err(self.refuse("`.endr` has no `.rept`, `.irp` or `.irpc` before it")),
            If(test) => self.begin_condition(test),
            ElseIf | Else => self.leave_branch(name, matches!(directive, Else)),
            EndIf => self.end_condition(),
            Include => self.include(context),
            IncludeBinary => self.include_binary(context),
            Error => Err(self.message(name)?),
            Warning => self.message(name).map(|warning| self.warn(warning)),
            End => {
                self.state.leaving = Some(Leaving::All);
                Ok(())
            }
            Ignored => self.cursor.rest_of_statement().map(drop),
        }
    }

    /// One of the instruction set's own, or a macro.
    fn other_directive(&mut self, name: &str, start: usize, context: &mut Context<'_>) -> Result<(), TextError> {
        if let Some(found) = self.state.macros.find(name) {
            return self.invoke(&found, context);
        }
        let own = context.isa.directives();
        if let Some(name) = own.iter().find(|known| known.eq_ignore_ascii_case(name)) {
            return context.isa.directive(name, self);
        }
        let near = did_you_mean(name, DIRECTIVES.all().chain(own.iter().copied()));
        Err(self.cursor.error_at(start, format_args!("the directive `{name}` is not supported{near}")))
    }

    /// What `.error` or `.warning` has to say.
    fn message(&mut self, directive: &str) -> Result<TextError, TextError> {
        match self.cursor.at_statement_end() {
            true => Ok(self.refuse(format_args!("the text has reached `{directive}`"))),
            false => self.cursor.string().map(|text| self.refuse(if text.is_empty() { directive } else { &text })),
        }
    }

    fn warn(&mut self, warning: TextError) {
        if self.unit.warnings.len() < crate::text::unit::MAX_ERRORS {
            self.unit.warnings.push(warning);
        }
    }
}
