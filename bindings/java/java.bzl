"""Java through the JDK's own commands, since Bazel's rules would download theirs."""

JUNIT = ["/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar"]

def java_jar(name, srcs, deps = [], system_jars = [], **kwargs):
    """NAME.jar, for Java 8. `deps` are other such jars."""
    class_path = ":".join(["$(location %s)" % dep for dep in deps] + system_jars + ["$$classes"])
    native.genrule(
        name = name,
        srcs = srcs + deps,
        outs = [name + ".jar"],
        cmd = """classes=$$(mktemp -d)
          javac --release 8 -encoding UTF-8 -g -Werror -Xlint:all,-try,-options -Xdoclint:all,-missing \\
            -cp %s -d $$classes %s
          jar cf $@ -C $$classes .
          rm -r $$classes""" % (class_path, " ".join(["$(locations %s)" % src for src in srcs])),
        **kwargs
    )
