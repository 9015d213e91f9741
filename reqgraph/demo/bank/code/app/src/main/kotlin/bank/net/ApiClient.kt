package bank.net

import java.io.IOException
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import okhttp3.*

class ApiClient(private val host: String, spkiHash: String, private val token: () -> String) {
    private val tls = ConnectionSpec.Builder(ConnectionSpec.RESTRICTED_TLS).tlsVersions(TlsVersion.TLS_1_3).build()
    private val http = OkHttpClient.Builder()
        .connectionSpecs(listOf(tls))
        .certificatePinner(CertificatePinner.Builder().add(host, spkiHash).build())
        .build()

    suspend fun post(path: String, fields: Map<String, String>): String = withContext(Dispatchers.IO) {
        val form = FormBody.Builder()
        fields.forEach { form.add(it.key, it.value) }
        val request = Request.Builder()
            .url("https://$host$path")
            .header("Authorization", "Bearer ${token()}")
            .post(form.build())
            .build()
        http.newCall(request).execute().use { response ->
            if (!response.isSuccessful) throw IOException("HTTP ${response.code}")
            response.body?.string().orEmpty()
        }
    }
}
