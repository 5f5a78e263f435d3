package dev.lockstep.benchmarks;

import java.util.List;

/** What ten times the models cost in each shape, within a heap of 1 GB. */
record Growth(Tools tools, long seed, int models) {
    List<Table> run() throws Exception {
        Table table = new Table(
                "Growth",
                "Project",
                "First deploy",
                "Times the row above",
                "Nothing changed",
                "Times the row above",
                "Sent bare",
                "Times the row above");
        Table commands = new Table("The largest project", "Measure", "Value");
        Workload largest = Workload.layered(seed, models * 10);
        List<List<Workload>> shapes = List.of(
                List.of(Workload.layered(seed, models / 10), Workload.layered(seed, models), largest),
                List.of(new Workload(seed, models / 10, 1, 6), new Workload(seed, models, 1, 6)),
                List.of(new Workload(seed, 20, 12, 20), new Workload(seed, 200, 12, 200)));
        for (List<Workload> shape : shapes) {
            double[] smaller = null;
            for (Workload workload : shape) {
                double bare;
                try (Server server = tools.server(workload)) {
                    bare = workload.timeBare(server, Workload::bare).seconds();
                }
                try (Contender tool = tools.lockstep(workload)) {
                    tool.environment.put("LOCKSTEP_JAVA_OPTS", "-Xmx1g");
                    tool.up();
                    double[] seconds = {
                        tool.time("apply").seconds(), tool.time("apply").seconds(), bare
                    };
                    table.row(
                            workload,
                            seconds[0],
                            smaller == null ? null : seconds[0] / smaller[0],
                            seconds[1],
                            smaller == null ? null : seconds[1] / smaller[1],
                            bare,
                            smaller == null ? null : bare / smaller[2]);
                    smaller = seconds;
                    if (workload.equals(largest)) {
                        Comparison.timeCommands(tool, commands);
                    }
                }
            }
        }
        return List.of(table, commands);
    }
}
