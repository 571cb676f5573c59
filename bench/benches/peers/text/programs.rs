//! Source texts that look like a compiler's output.

use std::fmt::Write;

use fastrand::Rng;

pub struct Dialect {
    pub arch: &'static str,
    /// The arguments that tell `llvm-mc` the same target.
    pub llvm: &'static [&'static str],
    /// Lines with their shares. `<x>` is a choice from the list `x`, or else one of the numbers and labels in `fill`.
    lines: &'static [(usize, &'static str)],
    lists: &'static [(char, &'static str)],
    /// A branch, and a gap in bytes. The branch's shortest form just spans itself, the gap and one more such branch.
    pub branch: Option<(&'static str, usize)>,
}

#[rustfmt::skip]
pub const DIALECTS: [Dialect; 3] = [
    Dialect {
        arch: "x64",
        llvm: &["-triple=x86_64"],
        lines: &[
            (10, "movq\t%<q>, %<q>"), (10, "movq\t<D>(%<q>), %<q>"), (8, "movq\t%<q>, <D>(%rsp)"),
            (4, "movl\t<D>(%<q>,%<q>,4), %<l>"), (3, "movl\t$<I>, %<l>"), (2, "movl\t$<I>, <D>(%rbp)"),
            (2, "movzbl\t(%<q>,%<q>), %<l>"), (1, "movslq\t%<l>, %<q>"), (1, "movabsq\t$<H>, %<q>"),
            (3, "leaq\t<D>(%<q>,%<q>,8), %<q>"), (2, "leaq\t<G>(%rip), %<q>"), (5, "<a>q\t$<I>, %<q>"),
            (5, "<a>l\t%<l>, %<l>"), (2, "<a>q\t<D>(%<q>), %<q>"), (3, "testq\t%<q>, %<q>"), (1, "cmpb\t$0, <D>(%<q>)"),
            (2, "shlq\t$<S>, %<q>"), (1, "imulq\t%<q>, %<q>"), (1, "cmov<c>q\t%<q>, %<q>"), (1, "set<c>\t%al"),
            (2, "pushq\t%<q>"), (2, "popq\t%<q>"), (8, "j<c>\t<L>"), (3, "jmp\t<L>"), (4, "callq\t<G>@PLT"),
            (1, "jmp\t<G>@PLT # TAILCALL"), (1, "callq\t*<D>(%<q>)"), (1, "retq"), (2, "movaps\t%xmm<V>, <D>(%rsp)"),
            (2, "movsd\t<D>(%<q>), %xmm<V> # 8-byte Reload"), (1, "mulsd\t%xmm<V>, %xmm<V>"),
            (2, "vmovups\t<D>(%<q>), %ymm<V>"), (2, "vsubps\t%ymm<V>, %ymm<V>, %ymm<V>"),
            (1, "vfmadd231ps\t<D>(%<q>), %zmm<V>, %zmm<V> {%k1}"), (1, "lock xaddl\t%<l>, (%<q>)"),
        ],
        lists: &[
            ('q', "rax rcx rdx rbx rsi rdi r8 r9 r10 r12 r13 r14 r15"), ('l', "eax ecx edx ebx esi edi r8d r9d r14d"),
            ('a', "add sub cmp and xor or"), ('c', "e ne l ge le g b ae a s"),
        ],
        branch: Some(("jne", 125)),
    },
    Dialect {
        arch: "aarch64",
        llvm: &["-triple=aarch64", "-mattr=+v8.2a,+sve"],
        lines: &[
            (9, "mov\tx<R>, x<R>"), (4, "mov\tw<R>, #<I>"), (1, "mov\tx29, sp"), (1, "movk\tx<R>, #<U>, lsl #16"),
            (10, "ldr\tx<R>, [x<R>, #<O>]"), (6, "str\tx<R>, [sp, #<O>] // 8-byte Folded Spill"),
            (3, "ldr\tw<R>, [x<R>, x<R>, lsl #2]"), (2, "ldrb\tw<R>, [x<R>, #<U>]"), (2, "ldur\tx<R>, [x29, #-<S>]"),
            (3, "stp\tx29, x30, [sp, #-32]!"), (3, "ldp\tx20, x19, [sp, #<O>]"), (6, "add\tx<R>, x<R>, #<U>"),
            (5, "<a>\tx<R>, x<R>, x<R>"), (2, "<a>\tw<R>, w<R>, w<R>, lsl #<S>"), (2, "and\tw<R>, w<R>, #0xff"),
            (3, "cmp\tw<R>, #<U>"), (2, "cmp\tx<R>, x<R>"), (2, "lsr\tx<R>, x<R>, #<S>"), (1, "cset\tw<R>, <c>"),
            (1, "csel\tx<R>, x<R>, x<R>, <c>"), (1, "madd\tx<R>, x<R>, x<R>, x<R>"), (2, "adrp\tx<R>, <G>"),
            (2, "add\tx<R>, x<R>, :lo12:<G>"), (5, "b.<c>\t<L>"), (3, "cbz\tx<R>, <L>"), (1, "tbnz\tw<R>, #<S>, <L>"),
            (3, "b\t<L>"), (4, "bl\t<G>"), (1, "b\t<G>"), (1, "blr\tx<R>"), (1, "ret"), (2, "fmul\td<V>, d<V>, d<V>"),
            (2, "ldr\tq<V>, [x<R>], #16"), (2, "fmla\tv<V>.4s, v<V>.4s, v<V>.4s"),
            (1, "ld1w\t{ z<V>.s }, p0/z, [x<R>, x<R>, lsl #2]"), (1, "ldaddal\tw<R>, w<R>, [x<R>]"),
        ],
        lists: &[('a', "add sub and orr eor subs"), ('c', "eq ne lt ge le gt lo hs hi mi")],
        branch: None,
    },
    Dialect {
        arch: "riscv64",
        llvm: &["-triple=riscv64", "-mattr=+m,+a,+f,+d,+c,+v,+b,+zcb,+zbkb"],
        lines: &[
            (8, "mv\t<r>, <r>"), (5, "li\t<r>, <I>"), (2, "lui\t<r>, <U>"), (11, "ld\t<r>, <O>(<r>)"),
            (8, "sd\t<r>, <O>(sp) # 8-byte Folded Spill"), (4, "lw\t<r>, <O>(<r>)"), (3, "sw\t<r>, <O>(<r>)"),
            (2, "lbu\t<r>, <S>(<r>)"), (8, "addi\t<r>, <r>, <O>"), (2, "addi\tsp, sp, -64"), (2, "addiw\t<r>, <r>, -<S>"),
            (8, "<a>\t<r>, <r>, <r>"), (4, "slli\t<r>, <r>, <S>"), (2, "andi\t<r>, <r>, <S>"), (1, "sext.w\t<r>, <r>"),
            (1, "seqz\t<r>, <r>"), (1, "sh3add\t<r>, <r>, <r>"), (2, "lla\t<r>, <G>"), (5, "b<c>\t<r>, <r>, <L>"),
            (4, "beqz\t<r>, <L>"), (3, "j\t<L>"), (4, "call\t<G>"), (1, "tail\t<G>"), (1, "jalr\t<r>"), (1, "ret"),
            (2, "fld\tfa5, <O>(<r>)"), (2, "fmadd.d\tfa0, fa4, fs1, ft0"), (1, "vsetvli\t<r>, <r>, e32, m2, ta, ma"),
            (1, "vle32.v\tv<V>, (<r>)"), (1, "vfadd.vv\tv<V>, v<V>, v<V>"), (1, "amoadd.w.aqrl\t<r>, <r>, (<r>)"),
        ],
        lists: &[
            ('r', "a0 a1 a2 a3 a4 a5 a6 s0 s1 s2 s3 s10 t0 t1"), ('a', "add sub and or xor mul addw sltu"),
            ('c', "eq ne lt ge ltu geu"),
        ],
        branch: Some(("beqz a0,", 250)),
    },
];

const BLOCKS: usize = 12;

impl Dialect {
    /// Whole functions, until there are `count` lines.
    pub fn program(&self, count: usize) -> String {
        let lines: Vec<_> = self.lines.iter().flat_map(|&(share, line)| [line].repeat(share)).collect();
        let (mut random, mut text, mut written) = (Rng::with_seed(11), String::new(), 0);
        for function in 0.. {
            let (start, name) = (text.len(), format!("compute_step_{function}"));
            writeln!(text, "\t.globl\t{name}\n\t.p2align\t2\n\t.type\t{name},%function\n{name}:").unwrap();
            for block in 0..BLOCKS {
                writeln!(text, ".LBB{function}_{block}:").unwrap();
                for _ in 0..random.usize(2..14) {
                    self.fill(lines[random.usize(..lines.len())], function, &mut random, &mut text);
                }
            }
            writeln!(text, "\t.size\t{name}, .-{name}").unwrap();
            written += text[start..].lines().count();
            if written >= count {
                break;
            }
        }
        text
    }

    fn fill(&self, mut line: &str, function: usize, random: &mut Rng, text: &mut String) {
        text.push('\t');
        while let Some((before, after)) = line.split_once('<') {
            text.push_str(before);
            line = &after[2..];
            match after.as_bytes()[0].into() {
                'D' => write!(text, "{}", 8 * random.i32(-20..40)),
                'O' => write!(text, "{}", 8 * random.u32(..60)),
                'I' => write!(text, "{}", random.i32(-100..60_000) >> random.u32(..16)),
                'U' => write!(text, "{}", random.u32(1..4096)),
                'S' => write!(text, "{}", random.u32(2..32)),
                'H' => write!(text, "{:#x}", random.u64(..)),
                'R' => write!(text, "{}", random.u32(..29)),
                'V' => write!(text, "{}", random.u32(..16)),
                'L' => write!(text, ".LBB{function}_{}", random.usize(..BLOCKS)),
                'G' if random.bool() => write!(text, "library_routine_{}", random.u32(..500)),
                'G' => write!(text, "compute_step_{}", random.usize(..function + 100)),
                name => {
                    let list: Vec<_> =
                        self.lists.iter().find(|list| list.0 == name).expect("it is listed").1.split(' ').collect();
                    text.write_str(list[random.usize(..list.len())])
                }
            }
            .unwrap();
        }
        writeln!(text, "{line}").unwrap();
    }

    /// `count` branches, each of which just reaches over the next one, and a last one that does not reach.
    pub fn chain(&self, count: usize) -> Option<String> {
        let (branch, gap) = self.branch?;
        let mut text = String::new();
        for index in 0..count {
            writeln!(text, "{branch} .L{}\n.L{index}: .skip {gap}", index + 1).unwrap();
        }
        writeln!(text, ".skip 4\n.L{count}:").unwrap();
        Some(text)
    }
}
