//! How much memory this process can still take.

use std::fs;
use std::path::Path;

/// The lesser of what the machine and this process's control groups have left. `None` where the system does
/// not say: Windows and macOS refuse or swap an allocation, rather than kill a process for it.
pub fn available_memory_bytes() -> Option<u64> {
    available_under(Path::new("/"))
}

fn available_under(root: &Path) -> Option<u64> {
    let machine = field(&root.join("proc/meminfo"), "MemAvailable:")?.saturating_mul(1024);
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    Some(groups.lines().filter_map(|line| group_room(root, line)).fold(machine, u64::min))
}

/// The room under the tightest limit on a line of `/proc/self/cgroup`, the group's ancestors included.
fn group_room(root: &Path, line: &str) -> Option<u64> {
    let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
    let (mount, [limit, used, reclaimable]) = match controllers {
        "" => ("sys/fs/cgroup", ["memory.max", "memory.current", "inactive_file"]),
        "memory" => (
            "sys/fs/cgroup/memory",
            ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"],
        ),
        _ => return None,
    };
    let left_in = |group: &Path| {
        let folder = root.join(mount).join(group);
        let reclaimable = field(&folder.join("memory.stat"), reclaimable).unwrap_or(0);
        let used = field(&folder.join(used), "")?.saturating_sub(reclaimable);
        Some(field(&folder.join(limit), "")?.saturating_sub(used))
    };
    Path::new(group).ancestors().filter_map(left_in).min()
}

/// The number on the line that starts with `label`.
fn field(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let file = root.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        };
        assert_eq!(available_under(root.path()), None);
        write("proc/meminfo", "MemTotal: 100 kB\nMemAvailable:   50 kB\n");
        assert_eq!(available_under(root.path()), Some(51_200));
        write("proc/self/cgroup", "0::/jobs/one\n");
        write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
        write("sys/fs/cgroup/jobs/one/memory.current", "10\n");
        write("sys/fs/cgroup/jobs/memory.max", "9000\n");
        write("sys/fs/cgroup/jobs/memory.current", "3000\n");
        write("sys/fs/cgroup/jobs/memory.stat", "anon 2000\ninactive_file 1000\n");
        assert_eq!(available_under(root.path()), Some(7000));
    }
}
