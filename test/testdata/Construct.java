import java.io.FileInputStream;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Builds a real producer from each file, and prints "refuses" or the values that it works with. */
public class Construct {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var settings = new Properties();
            try (var file = new FileInputStream(path)) {
                settings.load(file);
            }
            KafkaProducer<byte[], byte[]> producer;
            try {
                producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            } catch (org.apache.kafka.common.KafkaException refusal) {
                System.out.println("refuses");
                continue;
            }
            Object sender = field(producer, "sender"), accumulator = field(producer, "accumulator"), backoff;
            try {
                backoff = field(field(accumulator, "retryBackoff"), "initialInterval");
            } catch (NoSuchFieldException before37) {
                backoff = field(accumulator, "retryBackoffMs");
            }
            System.out.printf("acks=%s retries=%s retry.backoff.ms=%s linger.ms=%s request.timeout.ms=%s delivery.timeout.ms=%s enable.idempotence=%s%n",
                field(sender, "acks").toString().replace("-1", "all"), field(sender, "retries"), backoff, field(accumulator, "lingerMs"),
                field(sender, "requestTimeoutMs"), field(accumulator, "deliveryTimeoutMs"), field(producer, "transactionManager") != null);
            new Thread(producer::close).start(); // It can take a request time-out.
        }
        System.exit(0);
    }

    static Object field(Object owner, String name) throws Exception {
        var field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
