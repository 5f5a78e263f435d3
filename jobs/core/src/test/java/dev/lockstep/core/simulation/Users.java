package dev.lockstep.core.simulation;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.Command;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** People who edit a project, deploy it, approve, cancel, and meddle with the warehouse. Versions only grow. */
final class Users {
    static final String SHARED = "raw.shared";

    private static final Requester REQUESTER = new Requester("user", null, null);
    private static final List<String> KINDS = List.of("table", "table", "view", "incremental");

    final List<String> requests = new ArrayList<>();
    private final World world;
    private final Random random;
    private final List<ModelDefinition> models = new ArrayList<>();
    private final List<List<byte[]>> sent = new ArrayList<>();
    private int version = 1;

    Users(World world, Random random) {
        this.world = world;
        this.random = random;
        int count = 2 + random.nextInt(6);
        int sharing = random.nextInt(4);
        for (int index = 0; index < count; index++) {
            Models model = Models.of(
                            KINDS.get(random.nextInt(KINDS.size())), "s" + random.nextInt(2) + ".m" + index, "1")
                    .parents(models.stream()
                            .filter(parent -> random.nextInt(3) == 0)
                            .map(parent -> Names.of(parent.getRelation()))
                            .toArray(String[]::new))
                    .config("precious", random.nextInt(5) == 0)
                    .config("blocked", random.nextInt(12) == 0)
                    .config("on_drift", random.nextBoolean() ? "repair" : "report")
                    .config("alters", random.nextInt(3) < sharing ? List.of(SHARED) : List.of());
            models.add(model.build());
        }
    }

    List<ModelDefinition> models() {
        return models;
    }

    void act() {
        int choice = random.nextInt(12);
        if (requests.isEmpty() || choice < 6) {
            deploy();
        } else if (choice == 6) {
            request(new Approval(requests.get(random.nextInt(requests.size())), REQUESTER));
        } else if (choice == 7 && random.nextBoolean()) {
            runAndCancel();
        } else if (choice == 7) {
            request(new Cancellation(requests.get(Math.max(0, requests.size() - 1 - random.nextInt(2))), REQUESTER));
        } else if (choice == 8) {
            sent.get(random.nextInt(sent.size())).forEach(world::send);
        } else if (choice == 9) {
            world.send(new byte[] {(byte) random.nextInt(), 1, 2});
        } else {
            RelationName victim = models.get(random.nextInt(models.size())).getRelation();
            world.warehouse.tamper(victim);
            CatalogChange change =
                    new CatalogChange(World.TARGET, "", victim.getSchemaName(), victim.getName(), "someone");
            world.inputs.add(new World.Sent(true, Codec.CATALOG_CHANGE.encode(change)));
        }
    }

    void runAndCancel() {
        List<String> hooks = List.of("start d" + requests.size());
        String id =
                send(Deployments.of(options -> options.setCommand(Command.RUN).setOnRunStart(hooks), models));
        request(new Cancellation(id, REQUESTER));
    }

    /** Deploys the project with nothing in it that fails or is held. */
    String deployMended() {
        models.replaceAll(
                model -> configured(configured(configured(model, "fails", ""), "precious", false), "blocked", false));
        return send(Deployments.apply(models));
    }

    private void deploy() {
        version++;
        world.warehouse.stamp(Models.relation(SHARED), version);
        String id = "d" + requests.size();
        List<ModelDefinition> deployed = new ArrayList<>();
        for (int index = 0; index < models.size(); index++) {
            if (random.nextInt(3) == 0) {
                ModelDefinition edited = ModelDefinition.newBuilder(models.get(index))
                        .setSql(Integer.toString(version))
                        .build();
                models.set(
                        index,
                        configured(
                                edited, "fails", random.nextInt(6) > 0 ? "" : random.nextBoolean() ? "stage" : "swap"));
            }
            ModelDefinition.Builder model = ModelDefinition.newBuilder(models.get(index));
            if (random.nextInt(6) == 0) {
                model.setPreHooks(List.of("before " + id + " " + index))
                        .setPostHooks(List.of("after " + id + " " + index));
            }
            deployed.add(model.build());
        }
        Deployment deployment = Deployments.of(
                options -> {
                    options.setCommand(random.nextBoolean() ? Command.RUN : Command.APPLY);
                    if (random.nextInt(3) == 0) {
                        options.setOnRunStart(List.of("start " + id)).setOnRunEnd(List.of("end " + id));
                    }
                },
                deployed);
        send(
                random.nextInt(3) > 0
                        ? deployment
                        : Deployments.select(
                                deployment,
                                models.stream()
                                        .map(ModelDefinition::getName)
                                        .filter(name -> random.nextBoolean())
                                        .toArray(String[]::new)));
    }

    private String send(Deployment deployment) {
        String id = "d" + requests.size();
        requests.add(id);
        List<byte[]> records = deployment.records(id, World.TARGET, REQUESTER);
        sent.add(records);
        records.forEach(world::send);
        return id;
    }

    private void request(Object body) {
        String id = "r" + requests.size();
        requests.add(id);
        world.send(Codec.REQUEST.encode(new Request(id, World.TARGET, body)));
    }

    private static ModelDefinition configured(ModelDefinition model, String key, Object value) {
        Map<String, String> config = new TreeMap<>(model.getConfig());
        config.put(key, Models.json(value));
        return ModelDefinition.newBuilder(model).setConfig(config).build();
    }
}
