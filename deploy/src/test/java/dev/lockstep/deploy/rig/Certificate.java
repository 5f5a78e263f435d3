package dev.lockstep.deploy.rig;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A self-signed certificate and its key, in one PKCS #12 file that also serves as a trust store. */
public record Certificate(Path store) {
    static final String PASSWORD = "for-tests";

    private static final String ALIAS = "server";

    /** {@code name} is as keytool takes it, such as {@code ip:127.0.0.1}. */
    public static Certificate create(Path folder, String name) throws IOException {
        String options =
                "-genkeypair -keyalg EC -dname CN=test -keystore server.p12 -alias %s -storepass %s -ext san=%s"
                        .formatted(ALIAS, PASSWORD, name);
        Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
        new Program(folder, Map.of())
                .run("sh", "-c", "exec \"$0\" " + options, keytool)
                .exits(0);
        return new Certificate(folder.resolve("server.p12"));
    }

    /** The options with which a JVM trusts this certificate alone. */
    public List<String> trust() {
        return List.of("-Djavax.net.ssl.trustStore=" + store, "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
    }

    public String pem() throws IOException, GeneralSecurityException {
        return "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'})
                        .encodeToString(keys().getCertificate(ALIAS).getEncoded())
                + "\n-----END CERTIFICATE-----\n";
    }

    SSLContext server() throws IOException, GeneralSecurityException {
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys(), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(managers.getKeyManagers(), null, null);
        return context;
    }

    private KeyStore keys() throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    }
}
