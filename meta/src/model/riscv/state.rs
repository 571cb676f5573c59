//! The bits of a form's `Effects`: the control and status registers that it uses without naming them.

/// The name and the documentation of each bit, from the lowest.
pub const STATE: [(&str, &str); 7] = [
    ("VL", "The vector length."),
    ("VTYPE", "The vector type."),
    ("FRM", "The dynamic rounding mode of floating point."),
    ("FFLAGS", "The accrued floating-point exceptions."),
    ("VXRM", "The rounding mode of fixed point."),
    ("VXSAT", "The accrued saturation flag of fixed point."),
    ("OTHER", "Any other control and status register, the shadow stack pointer and the reservation of `lr`."),
];
pub const VL: u32 = 1 << 0;
pub const VTYPE_CSR: u32 = 1 << 1;
pub const FRM: u32 = 1 << 2;
pub const FFLAGS: u32 = 1 << 3;
pub const VXRM: u32 = 1 << 4;
pub const VXSAT: u32 = 1 << 5;
pub const OTHER: u32 = 1 << 6;
