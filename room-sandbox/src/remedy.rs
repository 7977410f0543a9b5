//! Says what mends a bubblewrap that is missing or refused. `root` is `/`, but for tests.

use std::fs;
use std::path::Path;

const INSTALLERS: [(&str, &str); 5] = [
    ("usr/bin/apt-get", "sudo apt-get install bubblewrap"),
    ("usr/bin/dnf", "sudo dnf install bubblewrap"),
    ("usr/bin/pacman", "sudo pacman -S bubblewrap"),
    ("usr/bin/zypper", "sudo zypper install bubblewrap"),
    ("sbin/apk", "sudo apk add bubblewrap"),
];

/// Kernel settings that forbid user namespaces at 0, each with a value that allows them.
const SWITCHES: [(&str, u32); 2] =
    [("kernel.unprivileged_userns_clone", 1), ("user.max_user_namespaces", 15000)];

pub(crate) fn for_missing(root: &Path) -> String {
    let how = match INSTALLERS.iter().find(|(installer, _)| root.join(installer).exists()) {
        Some((_, command)) => format!("Run `{command}`."),
        None => "Install your system's `bubblewrap` package.".into(),
    };
    format!("The sandbox needs bubblewrap, and `bwrap` is not on the PATH. {how}")
}

pub(crate) fn for_refusal(root: &Path, bwrap: &Path) -> String {
    let is_set = |name: &str, value: &str| {
        fs::read_to_string(root.join("proc/sys").join(name.replace('.', "/")))
            .is_ok_and(|text| text.trim() == value)
    };
    if [".dockerenv", "run/.containerenv"].iter().any(|mark| root.join(mark).exists()) {
        "The room is in a container, which must allow user namespaces. Start it with `--security-opt seccomp=unconfined \
         --security-opt apparmor=unconfined --security-opt systempaths=unconfined`."
            .into()
    } else if let Some((name, value)) = SWITCHES.iter().find(|(name, _)| is_set(name, "0")) {
        format!("User namespaces are switched off. Run `sudo sysctl -w {name}={value}`.")
    } else if is_set("kernel.apparmor_restrict_unprivileged_userns", "1") {
        format!(
            "AppArmor restricts user namespaces. Allow them to bubblewrap: `echo 'abi <abi/4.0>, profile room-bwrap {} \
             flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/room-bwrap && \
             sudo apparmor_parser -r /etc/apparmor.d/room-bwrap`.",
            bwrap.display()
        )
    } else {
        "Allow this user to make user namespaces, until `bwrap --unshare-all --ro-bind / / --proc /proc true` succeeds."
            .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_fits_the_machine() {
        for (file, text, expected) in [
            ("usr/bin/dnf", "", "`sudo dnf install bubblewrap`"),
            (".dockerenv", "", "--security-opt seccomp=unconfined"),
            ("proc/sys/user/max_user_namespaces", "0\n", "sysctl -w user.max_user_namespaces=15000"),
            (
                "proc/sys/kernel/apparmor_restrict_unprivileged_userns",
                "1\n",
                "profile room-bwrap /bin/bwrap flags",
            ),
            ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n", "Allow this user"),
        ] {
            let root = tempfile::tempdir().unwrap();
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            let said = for_missing(root.path()) + &for_refusal(root.path(), Path::new("/bin/bwrap"));
            assert!(said.contains(expected), "{file}: {said}");
        }
    }
}
