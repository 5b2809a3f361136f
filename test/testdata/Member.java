import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;

/** Arguments: brokers, the name of a group and its topic, and "streams" with a state directory or "slow". */
public class Member {
    public static void main(String[] args) throws Exception {
        var settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        if (args[2].equals("streams")) {
            settings.put("application.id", args[1]);
            settings.put("group.protocol", "streams");
            settings.put("commit.interval.ms", "100");
            settings.put("state.dir", args[3]);
            var topology = new StreamsBuilder();
            topology.stream(args[1], Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())).foreach((key, value) -> {});
            var streams = new KafkaStreams(topology.build(), settings);
            var leaving = CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(leaving)));
            streams.start();
            return;
        }
        settings.put("group.id", args[1]);
        settings.put("max.poll.interval.ms", "1000");
        settings.put("heartbeat.interval.ms", "200");
        var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(args[1]));
        while (true) {
            consumer.poll(Duration.ofMillis(800));
            Thread.sleep(2000); // It misses its deadline every time.
        }
    }
}
