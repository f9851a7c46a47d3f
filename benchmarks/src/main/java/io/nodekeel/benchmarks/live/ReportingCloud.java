package io.nodekeel.benchmarks.live;

import io.nodekeel.simulator.internal.cloud.Machine;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

/**
 * The simulated cloud of a child process. It reports on standard output in lines that {@link
 * CloudProcessHandle} reads.
 */
final class ReportingCloud implements Machine.Observer {
  static final String GROUPS_FILE = "groups.csv";

  private ReportingCloud() {}

  /** Only the first group starts with machines. The process ends with its standard input. */
  static SimulatedCloud start(int machines) {
    SimulatedCloud cloud = new SimulatedCloud(Clock.systemUTC());
    List<SimulatedGroup> groups =
        GroupsFile.read(Path.of(GROUPS_FILE)).stream().map(cloud::addGroup).toList();
    groups.get(0).raiseTo(machines);
    cloud.observe(new ReportingCloud());
    new Thread(ReportingCloud::exitWithParent, "parent-watch").start();
    return cloud;
  }

  static void report(String kind, Object value) {
    System.out.println(System.currentTimeMillis() + " " + kind + " " + value);
  }

  @Override
  public void requested(Machine machine) {
    report("requested", machine.name());
  }

  @Override
  public void removed(Machine machine) {
    report("removed", machine.name());
  }

  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
