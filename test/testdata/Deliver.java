import java.io.FileInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Arguments: topic, partition count, a signal file, then producer files. Once the signal file exists,
 * it sends one record to each partition with each file, and prints how each fared.
 */
public class Deliver {
    public static void main(String[] args) throws Exception {
        var sends = new ArrayList<Runnable>();
        for (int i = 3; i < args.length; i++) {
            var settings = new Properties();
            settings.load(new FileInputStream(args[i]));
            for (int partition = 0; partition < Integer.parseInt(args[1]); partition++) {
                var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                var record = new ProducerRecord<byte[], byte[]>(args[0], partition, null, new byte[1]);
                String cell = "cell " + (i - 3) + " " + partition + " ";
                producer.send(record).get();
                sends.add(() -> {
                    long start = System.nanoTime();
                    producer.send(record, (where, error) -> System.out.println(
                        cell + (System.nanoTime() - start) / 1e9 + " " + (error == null ? "OK" : error.getClass().getSimpleName())));
                });
            }
        }
        System.out.println("ready");
        while (!Files.exists(Path.of(args[2]))) {
            Thread.sleep(20);
        }
        sends.forEach(Runnable::run);
        Thread.currentThread().join();
    }
}
