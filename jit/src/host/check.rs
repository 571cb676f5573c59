//! Whether the host can run a piece of code.

use std::sync::{Mutex, PoisonError};

use opsmith_core::{Code, Probe};

use super::{INSTRUCTION_SET, prober};
use crate::error::LoadError;
use crate::fork::NoFork;

/// Features whose instructions do nothing on a processor without them.
const HINTS: [&str; 8] = ["prfchw", "cldemote", "chk", "zicbop", "zicfilp", "zicfiss", "zihintntl", "zihintpause"];

/// Refuses code that this process is known not to be able to run.
pub(crate) fn check(code: &Code) -> Result<(), LoadError> {
    static ABSENT: Mutex<Option<[u64; 4]>> = Mutex::new(None);
    let Some(set) = code.instruction_set() else { return Ok(()) };
    if Some(set) != INSTRUCTION_SET {
        return Err(LoadError::OtherInstructionSet(set));
    }
    let _no_fork = NoFork::new();
    let mut absent = ABSENT.lock().unwrap_or_else(PoisonError::into_inner);
    if absent.is_some_and(|absent| code.missing_features(absent).is_none()) {
        return Ok(());
    }
    // Probe again, since the process may have been granted AMX in the meantime.
    let may_use_tiles = cfg_select! {
        all(target_arch = "x86_64", target_os = "linux") => super::x64::may_use_tiles(),
        _ => true,
    };
    let now = *absent.insert(absent_for_loading(code, prober(), may_use_tiles));
    code.missing_features(now).map_or(Ok(()), |features| Err(LoadError::MissingFeatures(features)))
}

/// The features that the host is known to lack, as a bit set.
pub(super) fn absent_for_loading(
    code: &Code,
    mut probe_feature: impl FnMut(&str, Probe) -> Option<bool>,
    may_use_tiles: bool,
) -> [u64; 4] {
    code.absent_features(&mut |name, probe| match name {
        "amx-tile" if !may_use_tiles => Some(false),
        _ if HINTS.contains(&name) => None,
        _ => probe_feature(name, probe),
    })
}
